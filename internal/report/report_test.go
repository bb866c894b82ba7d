package report

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/record"
)

func gridOf(f func(x, y float64) float64) [][]float64 {
	const size = 200
	grid := make([][]float64, size)
	for j := range grid {
		for i := range size {
			grid[j] = append(grid[j], f(float64(i)/(size-1), float64(j)/(size-1)))
		}
	}
	return grid
}

func TestContoursEncloseTheRightArea(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(x, y float64) float64
		area float64
	}{
		"disc":      {func(x, y float64) float64 { return math.Hypot(x-0.5, y-0.5) - 0.3 }, math.Pi * 0.09},
		"with hole": {func(x, y float64) float64 { return 0.3 - math.Hypot(x-0.5, y-0.5) }, 1 - math.Pi*0.09},
		"corner":    {func(x, y float64) float64 { return x + y - 0.5 }, 0.125},
		"undefined": {func(x, _ float64) float64 { return math.Log(x - 0.5) }, 0.5},
	} {
		area := 0.0
		for _, ring := range below(gridOf(c.f), 0) {
			for i, p := range ring[1:] {
				area += (ring[i].x*p.y - p.x*ring[i].y) / 2
			}
		}
		if math.Abs(math.Abs(area)-c.area) > 0.003 {
			t.Errorf("%s: the area is %v, want %v", name, area, c.area)
		}
	}
}

func TestTicks(t *testing.T) {
	for want, a := range map[string]axis{
		"0.1 0.2 0.3 0.4":  {"", linear, 0.05, 0.45},
		"−2e9 0 2e9 4e9":   {"", linear, -3e9, 5e9},
		"1e−10 1e−5 1 1e5": {"", logarithmic, 1e-12, 1e6},
		"5 10 20 50":       {"", logarithmic, 3, 60},
		"0 1":              iterations(0, false),
		"0 1 10 100 1000":  iterations(1500, true),
	} {
		if got := strings.Join(mapped(a.ticks(5), func(t tick) string { return t.label }), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestROCTakesTiesTogether(t *testing.T) {
	s := &record.Sample{Actual: []float64{0, 0, 1, 1}, Predicted: []float64{0.1, 0.5, 0.5, 0.9}, Weight: []float64{3, 1, 1, 1}}
	if got, want := rocCurve(s, []int{0, 1, 2, 3}), []xy{{0, 0}, {0, 0.5}, {0.25, 1}, {1, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

const hostile = "</text></svg><script>&\"'\x00\x1b\xff\uffff) Tj 面積"

// noise is as large as a recording gets, and leaves nothing to be simplified away.
func noise(runs int) *Subject {
	random := rand.New(rand.NewPCG(1, 1))
	sample := &record.Sample{Rows: 4000, FeatureName: hostile}
	for range sample.Rows {
		sample.Actual, sample.Feature = append(sample.Actual, random.Float64()), append(sample.Feature, random.Float64())
	}
	recording := &descent.Recording{Sample: sample}
	for range min(runs, 2) {
		scene := &record.Scene{Runs: make([]record.Run, max(runs/2, 1)), Surface: record.Surface{
			Names: []string{hostile, hostile}, Dimensions: 2, Right: 1, Top: 1, Values: gridOf(func(_, _ float64) float64 { return random.Float64() }),
		}}
		for i := range 800 * len(scene.Runs) {
			run, step := &scene.Runs[i/800], record.Step{Index: i % 800, Value: random.Float64(), GradientNorm: random.Float64()}
			visit := record.Visit{Step: step, X: random.Float64(), Y: random.Float64(), Point: []float64{-random.Float64(), -random.Float64()}}
			run.Name, run.Curve, run.Path = hostile, append(run.Curve, step), append(run.Path, visit)
		}
		recording.Scenes = append(recording.Scenes, scene)
	}
	long := strings.Repeat(`"`, 30000)
	return &Subject{
		Title: hostile, Measure: "loss", Recording: recording, Family: descent.Poisson, Target: hostile, Command: long, Summary: long,
		Notes: slices.Repeat([]string{long}, 50), Reading: []Table{slices.Repeat(Table{{long, "feature", "number", "0"}}, 300)},
	}
}

func TestTheLargestPageIsSmall(t *testing.T) {
	for _, runs := range []int{6, record.MostRuns} {
		var page bytes.Buffer
		if err := noise(runs).WritePage(&page); err != nil || page.Len() >= 2e6 || strings.Count(page.String(), "<script>") != 1 {
			t.Errorf("%d runs: got %v, %d bytes and %d scripts", runs, err, page.Len(), strings.Count(page.String(), "<script>"))
		}
	}
}

func TestPlotsKeepTextAsText(t *testing.T) {
	s, files := noise(1), map[string]*bytes.Buffer{"svg": {}, "png": {}, "pdf": {}}
	scene := s.Recording.Scenes[0]
	scene.Surface.Values, scene.Runs[0].Curve, scene.Runs[0].Path = gridOf(math.Hypot), scene.Runs[0].Curve[:3], scene.Runs[0].Path[:3]
	for format, file := range files {
		if err := s.WritePlot(file, format); err != nil {
			t.Fatal(err)
		}
	}
	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(files["svg"].Bytes(), &svg); err != nil || svg.Texts[0] != `</text></svg><script>&"'\u0000\u001b`+"\ufffd\ufffd) Tj 面積" {
		t.Errorf("got %v and the texts %q", err, svg.Texts)
	}
	if _, err := png.Decode(files["png"]); err != nil {
		t.Error(err)
	}
	if !strings.HasPrefix(files["pdf"].String(), "%PDF") {
		t.Error("that is no PDF")
	}
}
