"""Games over Socket.IO. The protocol is in docs/protocol.md.

All state here belongs to the event loop and changes without yielding, so there are no locks. Only the database work
runs in threads.
"""
