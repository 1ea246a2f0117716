"""A server's local executor, whose tasks outlive the server.

server ── executor ═══ agent ── root ── warm parents ── tasks
   └───── adoption ═══ the agents of earlier servers, through their folders

The agent is a process of its own. It keeps a record of each attempt in its folder, and passes a task's requests to any
server that is connected. It never opens the database, so a newer server may migrate that under it.
"""
