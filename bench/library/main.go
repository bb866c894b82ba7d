// Command library times descent.Fit on arrays in memory, for the benchmarks.
//
//	library FOLDER OPTIONS_JSON
//
// The folder holds raw little-endian arrays: y, and either a row-major x or a CSR matrix as start, index and value.
// It prints the best time of several fits, and the coefficients.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: library FOLDER OPTIONS_JSON")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(folder, optionsJSON string) error {
	options := descent.Options{Target: "y"}
	if err := json.Unmarshal([]byte(optionsJSON), &options); err != nil {
		return err
	}
	newSource, err := load(folder)
	if err != nil {
		return err
	}
	var result *descent.Result
	best := math.Inf(1)
	for runs, began := 0, time.Now(); runs == 0 || runs < 5 && time.Since(began) < 10*time.Second; runs++ {
		runtime.GC()
		start := time.Now()
		src, err := newSource()
		if err != nil {
			return err
		}
		// A job of a fixed number of steps is meant to end at its limit.
		if result, err = descent.Fit(context.Background(), src, options); err != nil && (result == nil || result.Iterations != options.MaxIter) {
			return err
		}
		best = min(best, time.Since(start).Seconds())
	}
	coefficients := map[string]float64{}
	for _, c := range result.Coefficients {
		coefficients[c.FullName()] = c.Estimate
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"seconds": best, "coefficients": coefficients})
}

func load(folder string) (func() (table.Source, error), error) {
	y, errY := read[float64](folder, "y")
	x, err := read[float64](folder, "x")
	if !errors.Is(err, os.ErrNotExist) {
		return func() (table.Source, error) { return table.FromMatrix(mat.NewDense(len(y), len(x)/len(y), x), y) }, errors.Join(errY, err)
	}
	start, errStart := read[int32](folder, "start")
	index, errIndex := read[int32](folder, "index")
	value, errValue := read[float64](folder, "value")
	return func() (table.Source, error) {
		return table.FromColumns(table.SparseRows(start, index, value), table.Floats("y", y))
	}, errors.Join(errY, errStart, errIndex, errValue)
}

// read goes a piece at a time, so that loading adds nothing to the peak memory.
func read[T int32 | float64](folder, name string) ([]T, error) {
	file, err := os.Open(filepath.Join(folder, name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	values, buffer := make([]T, int(info.Size())/binary.Size(T(0))), make([]byte, 1<<20)
	for rest := values; len(rest) > 0; {
		piece := rest[:min(len(rest), len(buffer)/8)]
		if _, err := io.ReadFull(file, buffer[:binary.Size(piece)]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if _, err := binary.Decode(buffer, binary.LittleEndian, piece); err != nil {
			return nil, err
		}
		rest = rest[len(piece):]
	}
	return values, nil
}
