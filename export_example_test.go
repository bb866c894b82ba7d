package descent_test

import (
	"log"
	"os"
	"strings"

	"github.com/descent/descent"
)

const townModel = `{"format": "descent-model", "version": 1, "family": "gaussian", "converged": true, "intercept": true,
	"columns": [
		{"name": "town", "use": "feature", "type": "category", "levels": ["Leeds", "York"]},
		{"name": "price", "use": "target", "type": "number"}],
	"terms": [[{"column": "town"}]],
	"coefficients": [["(intercept)", 200], ["town=York", 35.5]]}`

func ExampleModel_WriteSQL() {
	model, err := descent.ReadModel(strings.NewReader(townModel))
	if err == nil {
		err = model.WriteSQL(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// CAST(200.0
	//   + CASE trim(CAST("town" AS TEXT))
	//       WHEN 'Leeds' THEN 0.0
	//       WHEN 'York' THEN 35.5 END AS DOUBLE PRECISION)
}
