package number

func kernels() (short, long kernel) { return nil, nil }
