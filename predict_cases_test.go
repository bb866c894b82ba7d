package descent_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

// A grid is a synthetic table that can be handed to any system.
type grid struct {
	rows    int
	columns []gridColumn
	// The sparse features, if any, are two in each row.
	index []int32
	value []float64
}

// A gridColumn has numbers or levels. NaN and "" are missing.
type gridColumn struct {
	name    string
	numbers []float64
	levels  []string
}

func (g *grid) addNumbers(name string, next func() float64) []float64 {
	column := make([]float64, g.rows)
	for i := range column {
		column[i] = next()
	}
	g.columns = append(g.columns, gridColumn{name: name, numbers: column})
	return column
}

func (g *grid) addLevels(name string, random *rand.Rand, levels ...string) []string {
	column := make([]string, g.rows)
	for i, place := range random.Perm(g.rows) {
		column[place] = levels[i%len(levels)]
	}
	g.columns = append(g.columns, gridColumn{name: name, levels: column})
	return column
}

func (g *grid) source(t testing.TB) table.Source {
	var columns []table.Values
	for _, c := range g.columns {
		if c.levels != nil {
			columns = append(columns, table.Strings(c.name, c.levels))
		} else {
			columns = append(columns, table.Floats(c.name, c.numbers))
		}
	}
	if g.index != nil {
		start := make([]int32, g.rows+1)
		for i := range start {
			start[i] = int32(2 * i)
		}
		columns = append(columns, table.SparseRows(start, g.index, g.value))
	}
	return tableOf(t, columns...)
}

func (g *grid) row(i int) descent.Row {
	row := descent.Row{Numbers: map[string]float64{}, Levels: map[string]string{}}
	for _, c := range g.columns {
		if c.levels != nil {
			row.Levels[c.name] = c.levels[i]
		} else {
			row.Numbers[c.name] = c.numbers[i]
		}
	}
	if g.index != nil {
		row.Index, row.Value = g.index[2*i:][:2], g.value[2*i:][:2]
	}
	return row
}

// Names that SQL must quote, or that an export might use itself.
const oddNumber, oddCategory = `floor "area"; --`, `it's a \ town`

// oddGrid has awkward names and levels. If spoiled, each of its first rows has something wrong or extreme.
func oddGrid(rows int, spoiled bool) *grid {
	g, random := &grid{rows: rows}, rand.New(rand.NewPCG(uint64(rows), 1))
	area := g.addNumbers(oddNumber, func() float64 { return 0.1 + 3*random.Float64() })
	whole := g.addNumbers("s0", func() float64 { return float64(1 + random.IntN(9)) })
	signed := g.addNumbers("prediction", random.NormFloat64)
	offset := g.addNumbers("t1", func() float64 { return random.Float64() - 0.5 })
	town := g.addLevels(oddCategory, random, "O'Hare", `back\slash\`, `\'); SELECT 1; --`, "Zürich", "two\nlines", "日本 <&>")
	kind := g.addLevels("scores", random, "a", "A", `"q"`)
	g.addNumbers("y", func() float64 { return float64(random.IntN(6)) })
	g.addLevels("two", random, "no", "y'es")
	g.addLevels("three", random, `a\`, `b"`, "c c")
	if spoiled {
		area[0], area[1], area[2], whole[3], signed[4], offset[5] = math.NaN(), 0, -1, math.NaN(), math.NaN(), math.NaN()
		town[6], town[7], town[8], kind[9], kind[10] = "", "Paris", " Zu\u0308rich ", "b", ""
		offset[11], offset[12], signed[13], signed[14], whole[15] = 1000, -1000, 1e-200, 1e200, 2e9
	}
	return g
}

// wideGrid has more terms than SQLite can add in one chain. Whole numbers let a row fit in a PostgreSQL page.
func wideGrid(rows int) *grid {
	g, random := &grid{rows: rows}, rand.New(rand.NewPCG(uint64(rows), 2))
	for j := range 1100 {
		g.addNumbers(fmt.Sprint("x", j), func() float64 { return float64(random.IntN(9)) })
	}
	g.addNumbers("y", random.NormFloat64)
	return g
}

func crowdedGrid(rows int) *grid {
	g, random := &grid{rows: rows}, rand.New(rand.NewPCG(uint64(rows), 3))
	g.addLevels("shop", random, strings.Fields(lines("", 2500, func(i int) string { return fmt.Sprint(i) }))...)
	g.addNumbers("y", random.NormFloat64)
	return g
}

func sparseGrid(rows, width int) *grid {
	g, random := &grid{rows: rows}, rand.New(rand.NewPCG(uint64(rows), 4))
	g.addNumbers("age", random.NormFloat64)
	g.addLevels("y", random, "a", "b", "c")
	for range rows {
		g.index = append(g.index, random.Int32N(5), 5+random.Int32N(int32(width-5)))
		g.value = append(g.value, random.NormFloat64(), random.NormFloat64())
	}
	return g
}

// A deployment is a model with rows to try it on.
type deployment struct {
	name  string
	model *descent.Model
	rows  *grid
}

var fittedDeployments []deployment

// deployments have every family and every kind of term.
func deployments(t testing.TB) []deployment {
	if fittedDeployments != nil {
		return fittedDeployments
	}
	var all []deployment
	add := func(name string, train, test *grid, o descent.Options) {
		all = append(all, deployment{name, mustFit(t, train.source(t), o).Model, test})
	}
	terms := strings.NewReplacer("AREA", "`"+oddNumber+"`", "TOWN", "`"+oddCategory+"`").
		Replace(" ~ log(AREA) + sqrt(AREA):s0 + powers(prediction, 3) + TOWN + scores + TOWN:scores + s0:scores")
	train, test := oddGrid(600, false), oddGrid(40, true)
	plain := []string{oddNumber, "s0", "t1", oddCategory}
	for family, target := range map[descent.Family]string{descent.Gaussian: "y", descent.Huber: "y", descent.Poisson: "y", descent.Binomial: "two", descent.Multinomial: "three"} {
		o := descent.Options{Family: family, Formula: target + terms, Offset: "t1"}
		if family == descent.Multinomial {
			o.Offset = ""
		}
		add(string(family), train, test, o)
	}
	gappy := oddGrid(600, false)
	towns, kinds := gappy.columns[4].levels, gappy.columns[5].levels
	for i := range towns {
		if towns[i] == "O'Hare" && kinds[i] != "a" {
			towns[i] = "Zürich"
		}
	}
	add("unseen combinations", gappy, test, descent.Options{Formula: "y" + terms})
	add("unseen combinations of classes", gappy, test, descent.Options{Formula: "three" + terms})
	add("means", train, test, descent.Options{Target: "y", Features: plain, Missing: descent.MissingMean, Offset: "t1"})
	add("lasso", train, test, descent.Options{Target: "y", Features: plain, L1: 100})
	add("extremes", train, test, descent.Options{Target: "three", Features: plain, L2: 0.01})
	add("no intercept", train, test, descent.Options{Target: "y", Features: []string{"scores"}, NoIntercept: true})
	add("constant", train, test, descent.Options{Formula: "two ~ 1"})
	add("wide", wideGrid(30), wideGrid(3), descent.Options{Target: "y", L2: 10, Solver: descent.LBFGS})
	add("crowded", crowdedGrid(2500), crowdedGrid(20), descent.Options{Formula: "y ~ shop", L2: 1, Solver: descent.LBFGS})
	add("sparse", sparseGrid(200, 30), sparseGrid(20, 60), descent.Options{Target: "y", L2: 0.1})
	slices.SortFunc(all, func(a, b deployment) int { return strings.Compare(a.name, b.name) })
	fittedDeployments = all
	return all
}

// An outcome is one row's label, if the model classifies, and its mean or probabilities.
type outcome struct {
	label   string
	numbers []float64
}

// wantOutcomes compares with PredictTable to 1e-12: relatively, for a number above 1.
func (d deployment) wantOutcomes(t *testing.T, got []outcome) {
	t.Helper()
	p := predictAll(t, d.model, d.rows.source(t), descent.PredictOptions{})
	if len(got) != d.rows.rows {
		t.Fatalf("%d rows, want %d", len(got), d.rows.rows)
	}
	for i := range got {
		var want outcome
		if p.Labels != nil {
			want = outcome{p.Labels[i], p.Probabilities[i]}
		} else {
			want.numbers = p.Values[i : i+1]
		}
		if got[i].label != want.label || !slices.EqualFunc(got[i].numbers, want.numbers, func(a, b float64) bool {
			return math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= 1e-12*max(1, math.Abs(b))
		}) {
			t.Errorf("row %d is %v, want %v", i, got[i], want)
		}
	}
}
