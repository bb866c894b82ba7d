package cli

import "time"

func addRate(g *flagGroup, rate *float64, schedule *string) {
	g.Var(number(rate, "a positive number, or no --rate to have the steps chosen", func(x float64) bool { return x > 0 }),
		"rate", "take textbook steps with learning rate `X` (default: the steps are chosen)")
	g.Var(oneOf(schedule, "constant", "inverse", "inverse-sqrt", "exponential", "cosine"),
		"schedule", "how the rate falls: `NAME` is constant (default), inverse, inverse-sqrt, exponential or cosine")
}

// stopping points at the stopping rules in a library's options.
type stopping struct {
	maxIter               *int
	tol, tolLoss, tolStep *float64
	timeout               *time.Duration
	tolDefault            string // its help, after what all share
}

const stoppingHeading = "Stopping (0 turns a rule off)"

func (s stopping) addFlags(g *flagGroup) {
	g.Var(zeroIsOff(s.maxIter, count(s.maxIter, 0)), "max-iter", "give up after `N` iterations or epochs (default: by solver)")
	g.Var(zeroIsOff(s.tol, notNegative(s.tol)), "tol", "converge when the scaled gradient is at most `X` "+s.tolDefault)
	g.Var(notNegative(s.tolLoss), "tol-loss", "converge when the loss changes by at most the share `X`")
	g.Var(notNegative(s.tolStep), "tol-step", "converge when a step is at most `X` long")
	g.Var(duration(s.timeout), "timeout", "give up after a `TIME` such as 30s or 5m")
}
