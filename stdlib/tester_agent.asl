// What a file of tests includes: assertions, mock agents and timing.

{ include("test_assert.asl") }
{ include("test_performance.asl") }

// A mock agent starts with no beliefs or goals. Teach it with `tell` and `tellHow`.
+!create_mock_agent(Name) <- .create_agent(Name, "mock_agent.asl").

// Returns when the mock has read what it was sent and has nothing to run, and its answers are in.
+!wait_idle(Name) <- .send(Name, askOne, mock_is_idle, _); .wait(1).
