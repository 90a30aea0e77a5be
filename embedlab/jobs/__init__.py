"""Job queues, workers, cancellation and recovery. This package is independent of the job kinds."""
