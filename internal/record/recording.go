package record

// A Recording is all that the pictures of a job need. Its size does not grow with the data or the iterations.
type Recording struct {
	// Scenes has one entry for each system of coordinates that was stepped in.
	Scenes []*Scene
	// Sample and Penalties are nil where they do not apply.
	Sample    *Sample
	Penalties *PenaltyPath
}

// A Scene is some runs on one function.
type Scene struct {
	// Coordinates says what was stepped in, as in "raw features". It is empty for an expression.
	Coordinates string
	Ascent      bool
	Runs        []Run
	// Best is the best point known, which no run need have reached.
	Best    Visit
	Surface Surface
}

// A Run is a thinned history.
type Run struct {
	Name  string
	Curve []Step
	Path  []Visit
}

// A Visit is a point of a path, as it falls on the surface.
type Visit struct {
	Step
	X, Y float64
	// Point is in the user's units. It is kept only if it has one or two coordinates.
	Point []float64
}

// A Surface is a function's values on a grid in a plane, or along a line if there is one variable.
type Surface struct {
	// Names are the axes'. They are nil if the plane is the one, of many dimensions, in which the paths move most.
	Names      []string
	Dimensions int
	// Share is the part of the paths' squared distances from the best point that lies in the plane.
	Share                    float64
	Left, Right, Bottom, Top float64
	// Values holds the rows from the bottom up. NaN is where the function is not defined.
	Values [][]float64
	// SampleRows is the number of rows behind the values, or 0 if they are exact.
	SampleRows int
}

// A Sample is a model's predictions for some of the rows that it was fitted to.
type Sample struct {
	Rows int
	// A classifier has 0 or 1 beside a probability. With more than two classes, a row has an entry for each.
	// Predicted is nil if there is no model.
	Actual, Predicted, Weight []float64
	// Feature is nil unless the model has just one.
	FeatureName string
	Feature     []float64
}

// A PenaltyPath is the largest standardised coefficients under each penalty that cross-validation tried.
type PenaltyPath struct {
	Penalties []float64
	Names     []string
	// Values is by name, then by penalty.
	Values [][]float64
}
