"""The shell around the rules and the engine: storage, imports, exports, jobs, pages, sockets and commands."""
