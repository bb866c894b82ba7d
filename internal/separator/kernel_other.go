package separator

func best() kernels { return plain }
