"""Studies that fit attention heads to target patterns. They read no stored item.

A small fit takes a fraction of a second, so `load_partial_result` computes it in memory. A large one needs a job.
"""
