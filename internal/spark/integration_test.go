package spark

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

// clusterURL is that of a cluster on this machine, as scripts/spark-cluster starts one.
func clusterURL(t *testing.T) string {
	url := os.Getenv("DESCENT_TEST_SPARK")
	if url == "" {
		t.Skip("DESCENT_TEST_SPARK names no cluster; .ci/spark starts one")
	}
	return url
}

func connect(t *testing.T, worker string) *Cluster {
	c := must(Connect(t.Context(), must(ParseAddress(clusterURL(t))), worker))
	t.Cleanup(c.Close)
	return c
}

func execute(t *testing.T, c *Cluster, format string, args ...any) {
	t.Helper()
	if _, err := c.server.query(t.Context(), fmt.Sprintf(format, args...)); err != nil {
		t.Fatal(err)
	}
}

func view(t *testing.T, c *Cluster, query string) table.Source {
	t.Helper()
	execute(t, c, "CREATE OR REPLACE TEMPORARY VIEW `my view` AS %s", query)
	return must(c.Table(t.Context(), "`my view`"))
}

// wrapWorker returns the path of a script that runs some shell commands in its own folder, and then the worker, $w.
// The name would break any statement or script that took it for code.
func wrapWorker(t *testing.T, commands string) string {
	folder := t.TempDir()
	return write(t, filepath.Join(folder, `it's a "${worker}"; \`),
		fmt.Sprintf("#!/bin/bash\nw=%s\ncd %s\n%s\nexec \"$w\" \"$@\"\n", shellWord(must(os.Executable())), shellWord(folder), commands))
}

func TestSparkGivesTheLocalFit(t *testing.T) {
	c, folder := connect(t, ""), sales(t, 60000)
	local, fromFiles := open(t, c, table.Options{}, folder)
	execute(t, c, "CREATE TEMPORARY VIEW sales (%s) USING csv OPTIONS (path '%s', header true)", salesSchema, folder)
	for name, remote := range map[string]table.Source{"files": fromFiles, "table": must(c.Table(t.Context(), "sales"))} {
		for _, target := range []string{"price", "sold"} {
			t.Run(name+" "+target, func(t *testing.T) { sameFit(t, local, remote, descent.Options{Target: target, Features: features}) })
		}
	}
}

// The reference is the Parquet file that Spark writes of the same rows.
func TestSparkTypes(t *testing.T) {
	c, folder := connect(t, ""), filepath.Join(t.TempDir(), "written")
	execute(t, c, "SET TIME ZONE 'America/New_York'")
	remote := view(t, c, `SELECT sin(id) + id % 7 AS y, IF(id % 50 = 0, NULL, cos(id) * 1e-300) * 1e300 AS `+"`d'); --`"+`,
		CAST(id % 3 / 10 AS FLOAT) AS f, CAST(id % 4 / 8 AS DECIMAL(20, 4)) AS m, id % 5 = 0 AS b, CAST(id % 11 AS TINYINT) AS i,
		date_add(DATE'1969-12-25', CAST(id % 13 AS INT)) AS day, timestamp_micros(id % 17 * 9876543210123) AS at,
		timestampadd(MILLISECOND, CAST(id % 19 * 9876543 AS INT), TIMESTAMP_NTZ'2021-03-14 01:30:00') AS wall, array(id) AS list,
		element_at(array('a\tb', 'a\nb', 'a\r\nb', 'a\u0001b', '\\N', 'a\\', 'a,b', 'é', NULL, '', repeat('long', 99)), CAST(hash(id) % 11 + 11 AS INT) % 11 + 1) AS s
		FROM range(0, 3000, 1, 3)`)
	execute(t, c, "INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT * FROM `my view`", folder)
	local, fromFiles := open(t, c, table.Options{}, folder)
	sameFit(t, local, fromFiles, descent.Options{Target: "y"})
	fit := sameFit(t, local, remote, descent.Options{Target: "y"})
	if intercept, numbers, levels := 1, 8, 9; len(fit.Coefficients) != intercept+numbers+levels-1 {
		t.Errorf("got %v", fit.Coefficients)
	}
	sameFit(t, local, remote, descent.Options{Target: "y", Categorical: []string{"f", "m", "b", "i", "day", "at", "wall"}})
}

func TestSparkKeepsDoublesExact(t *testing.T) {
	c := connect(t, "")
	values := []float64{math.Pi, 0.30000000000000004, 2e23, 1.0 / 3, math.SmallestNonzeroFloat64, -math.MaxFloat64, 1 << 53}
	lines := must(c.server.query(t.Context(), fmt.Sprintf("SELECT %s FROM (SELECT CAST(col AS DOUBLE) AS c0 FROM explode(split('%v', ' ')))",
		doubleType.sql("c0", table.Number), strings.Trim(fmt.Sprint(values), "[]"))))
	for i, want := range values {
		if got := must(doubleType.number([]byte(lines[i]))); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestSparkSmallTables(t *testing.T) {
	c := connect(t, "")
	const rows = "VALUES (1, 3), (2, 5), (3, 7), (4, 9) AS v(x, y)"
	for _, query := range []string{"SELECT * FROM " + rows, "SELECT /*+ REPARTITION(9) */ * FROM " + rows, "SELECT * FROM " + rows + " UNION ALL SELECT 5, 11"} {
		fit := must(descent.Fit(t.Context(), view(t, c, query), descent.Options{Target: "y"}))
		near(t, "intercept", fit.Coefficients[0].Estimate, 1)
		near(t, "slope", fit.Coefficients[1].Estimate, 2)
	}
	wantError(t, fitError(t, view(t, c, "SELECT * FROM "+rows+" WHERE x > 9"), descent.Options{Target: "y"}), "no rows")
	_, err := c.Table(t.Context(), "nowhere")
	wantError(t, err, `table "nowhere"`, "TABLE_OR_VIEW_NOT_FOUND")
	_, err = c.Table(t.Context(), "range(3)")
	wantError(t, err, "SYNTAX")
}

// Its request is too long for a command line, and its Gram matrix for a gRPC message of the default size.
func TestSparkWideData(t *testing.T) {
	c := connect(t, "")
	const rows, columns = 1500, 1100
	var text []byte
	for i := range (1 + rows) * columns {
		if i < columns {
			text = fmt.Appendf(text, "%s%d", strings.Repeat("x", 100), i)
		} else {
			text = fmt.Appendf(text, "%.3f", math.Sin(float64(i)*float64(i)))
		}
		text = append(text, ",\n"[i%columns/(columns-1)])
	}
	local, remote := open(t, c, table.Options{}, write(t, filepath.Join(t.TempDir(), "wide.csv"), string(text)))
	sameFit(t, local, remote, descent.Options{Target: local.Columns()[0].Name})
}

func TestSparkSurvivesKilledWorkers(t *testing.T) {
	clusterURL(t)
	folder := sales(t, 3000)
	for name, source := range map[string]func(*Cluster) table.Source{
		"files": func(c *Cluster) table.Source { _, remote := open(t, c, table.Options{}, folder); return remote },
		"table": func(c *Cluster) table.Source {
			return view(t, c, "SELECT sin(id) AS price, cos(id * id) AS a, id AS b, hex(id % 3) AS town FROM range(0, 30000, 1, 2)")
		},
	} {
		// The first worker dies with part of its answer written, and the third before it has read anything.
		worker := wrapWorker(t, `if mkdir 1; then "$w" "$@" | head -c 200; kill -KILL $$; fi
			if ! mkdir 2 && mkdir 3; then kill -KILL $$; fi`)
		o := descent.Options{Target: "price", Features: features}
		want := must(descent.Fit(t.Context(), source(connect(t, "")), o))
		got := must(descent.Fit(t.Context(), source(connect(t, worker)), o))
		must(os.Stat(filepath.Join(filepath.Dir(worker), "3")))
		if !reflect.DeepEqual(got.Coefficients, want.Coefficients) {
			t.Errorf("%s: got %v, want %v", name, got.Coefficients, want.Coefficients)
		}
	}
}

func TestSparkFaults(t *testing.T) {
	c := connect(t, "")
	_, remote := open(t, c, table.Options{}, withBadCell(t))
	wantError(t, fitError(t, remote, descent.Options{Target: "y"}), `b.csv line 30002, column "x": "oops"`)

	remote = view(t, c, "SELECT id AS y, IF(id = 70000, 'oops', CAST(id + 1 AS STRING)) AS x FROM range(0, 400000, 1, 2)")
	wantError(t, fitError(t, remote, descent.Options{Formula: "y ~ log(x)"}), `column "x": "oops" is not a number`)

	_, remote = open(t, connect(t, filepath.Join(t.TempDir(), "absent")), table.Options{}, sales(t, 30))
	wantError(t, fitError(t, remote, descent.Options{Formula: "price ~ a"}), "cannot find or run descent")
}
