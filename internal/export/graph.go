package export

import "strconv"

// A graph is an ONNX graph being built. Its values go by name, and no two may share one.
type graph struct {
	message
	taken map[string]bool
	count int
}

// claim returns the name, with input_ before it as often as it takes to be new.
func (g *graph) claim(name string) string {
	for name == "" || g.taken[name] {
		name = "input_" + name
	}
	g.taken[name] = true
	return name
}

// fresh names an inner value. The inputs must have claimed their names by then.
func (g *graph) fresh() string {
	g.count++
	return g.claim("t" + strconv.Itoa(g.count))
}

func (g *graph) input(name string, element elementType, dimensions ...dimension) string {
	name = g.claim(name)
	g.message = g.nested(graphInput, valueInfo(name, element, dimensions...))
	return name
}

// output publishes a value under a name that has been claimed.
func (g *graph) output(name, value string, element elementType, dimensions ...dimension) {
	g.message = g.nested(graphNode, node("", "Identity", []string{value}, name, nil)).nested(graphOutput, valueInfo(name, element, dimensions...))
}

func (g *graph) constant(tensor message) string {
	name := g.fresh()
	g.message = g.nested(graphInitializer, tensor.text(tensorName, name))
	return name
}

func (g *graph) double(x float64) string { return g.constant(doubleTensor([]float64{x})) }

func (g *graph) int64(i int) string { return g.constant(int64Tensor(i)) }

func (g *graph) node(domain, op string, inputs []string, attributes ...message) string {
	name := g.fresh()
	g.message = g.nested(graphNode, node(domain, op, inputs, name, attributes))
	return name
}

func (g *graph) apply(op string, inputs ...string) string { return g.node("", op, inputs) }

// along applies an operator along the second axis.
func (g *graph) along(op string, inputs ...string) string {
	return g.node("", op, inputs, intAttribute("axis", 1))
}

// finite turns an infinity into NaN, as x + (x − x) does.
func (g *graph) finite(x string) string { return g.apply("Add", x, g.apply("Sub", x, x)) }
