"""Where submissions run.

    grader ── fork_server ── keeper ── shell
                                       (a learner's code)

The grader sends cells straight to the shell, one at a time. The fork server never sees one, so nothing of
a submission or a test is in the memory that the next shell inherits.
"""
