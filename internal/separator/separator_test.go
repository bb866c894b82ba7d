package separator

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/internal/kernel"
)

func atEachLevel(visit func(level string, k kernels)) {
	all := []string{"go", "avx2", "avx512"}
	for _, level := range all[:max(slices.Index(all, kernel.Level()), 0)+1] {
		visit(level, kernelsAt(level))
	}
}

func padded(text string) []byte { return append([]byte(text), make([]byte, -len(text)&(Width-1))...) }

func TestFindsTheSeparatorsThatWereWritten(t *testing.T) {
	cells := []string{"", "1", "-12.5", strings.Repeat("x", 70), "\xac\x8a\xa2", `""`, `"a,b"`, `"a""b"",c"`, `"` + strings.Repeat(",", 70) + `"`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text string
		var positions []int32
		lineEnds, kinds := 0, 1+random.IntN(len(cells))
		for range random.IntN(200) {
			text += cells[random.IntN(kinds)]
			separator := ",,,,\n\r"[random.IntN(6)]
			if positions, text = append(positions, int32(100+len(text))), text+string(separator); separator != ',' {
				lineEnds++
			}
		}
		want := Result{LineEnds: lineEnds, Quotes: strings.Contains(text, `"`), ASCII: !strings.Contains(text, "\xac"), Regular: true}
		atEachLevel(func(level string, k kernels) {
			if got, result := new(Finder).find(k, nil, 100, padded(text), ','); !slices.Equal(got, positions) || result != want {
				t.Fatalf("%s, %q: got %v %+v, want %v %+v", level, text, got, result, positions, want)
			}
		})
	}
}

func TestIrregularQuotesAtEveryOffset(t *testing.T) {
	for _, cell := range []string{`5" pipe,6" pipe`, `"a"b`, "\"a\nb\"", `"open`, ` "a"`} {
		for offset := range 2 * Width {
			text := strings.Repeat("x", offset) + "," + cell + "\n"
			if _, result := new(Finder).Find(nil, 0, padded(text), ','); result.Regular {
				t.Fatalf("%q passes as regular", text)
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	text := padded(strings.Repeat("-3.610526,151.5423,0.5434454,-0.04355732,7\n", 6000))
	atEachLevel(func(level string, k kernels) {
		b.Run(level, func(b *testing.B) {
			var f Finder
			var to []int32
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				to, _ = f.find(k, to[:0], 0, text, ',')
			}
		})
	})
}
