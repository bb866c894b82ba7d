package solve

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// Statistics describe a fit as a whole. Those that do not apply are NaN.
type Statistics struct {
	R2, AdjustedR2, ResidualSD float64
	F, FPValue                 float64
	Deviance, NullDeviance     float64
	AIC                        float64
	HuberThreshold             float64
	ResidualDF                 int
}

// Statistics follow R's lm and glm. Those that count coefficients need a fit with classical standard errors.
func (sol *Solution) Statistics(s *Settings) Statistics {
	p, none := sol.objective.Problem, math.NaN()
	stats := Statistics{none, none, none, none, none, none, none, none, none, 0}
	if huber, ok := sol.Family().(loss.Huber); ok {
		stats.HuberThreshold = huber.Threshold
	} else {
		stats.Deviance, stats.NullDeviance = 2*sol.Loss*p.weight, 2*p.null.loss*p.weight
	}
	gaussian := p.family == loss.Gaussian{}
	if gaussian && p.null.loss > 0 {
		stats.R2 = 1 - sol.Loss/p.null.loss
	}
	if s.Penalised() || !sol.Converged() || !p.hasGram() {
		return stats
	}
	stats.ResidualDF = max(p.residualDF(), 0)
	rows, free, df, features := float64(p.Rows), float64(p.freeCoefficients()), float64(p.residualDF()), float64(p.width()-1)
	if !gaussian {
		stats.AIC = stats.Deviance + 2*p.null.saturated + 2*free
	} else if df > 0 {
		stats.AIC = rows*(math.Log(2*math.Pi*stats.Deviance/rows)+1) - p.summary.sums[pass.HeaderLogWeights] + 2*(free+1)
		stats.ResidualSD = math.Sqrt(stats.Deviance / df)
		stats.AdjustedR2 = 1 - (1-stats.R2)*(df+features)/df
		if features > 0 && p.null.loss > 0 && !s.RobustSE && !s.Noisy() {
			stats.F = max(stats.NullDeviance-stats.Deviance, 0) / features / (stats.Deviance / df)
			stats.FPValue = mathext.RegIncBeta(df/2, features/2, min(stats.Deviance/stats.NullDeviance, 1))
		}
	}
	return stats
}

// PValue is the two-sided p-value of a t statistic, or of a z statistic if df is 0.
func PValue(statistic float64, df int) float64 {
	if df == 0 || math.IsNaN(statistic) {
		return math.Erfc(math.Abs(statistic) / math.Sqrt2)
	}
	return mathext.RegIncBeta(float64(df)/2, 0.5, float64(df)/(float64(df)+statistic*statistic))
}

// Critical is the number of standard errors on each side of an interval of the given level.
func Critical(level float64, df int) float64 {
	if df == 0 {
		return distuv.UnitNormal.Quantile((1 + level) / 2)
	}
	return distuv.StudentsT{Sigma: 1, Nu: float64(df)}.Quantile((1 + level) / 2)
}
