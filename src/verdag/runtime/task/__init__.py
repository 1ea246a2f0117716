"""What happens in a task's process, a callback's and a trigger's."""
