"""What the engine, the gate and the prover share: the data model, the trigger rules and the timetables. It is pure."""
