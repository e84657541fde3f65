"""The processes that run models. Only they import torch.

`labels` makes the quick labels and fills the queues, `objections` runs the generator, and
`training` learns. Each has a lower priority than the one before, so an annotator who waits for
quick labels is never behind a generator or a training run.
"""

# Each has about a tenth of the processor while the one before is busy.
NICENESS = {"labels": 0, "objections": 10, "training": 19}
REPORTED = 3  # The exit status of a worker that has said why it ends.
