package descent

import "github.com/descent/descent/internal/model"

// A Model predicts. It carries all its preprocessing, never changes, and is safe for concurrent use.
type Model struct{ fitted *model.Model }
