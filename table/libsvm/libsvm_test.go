package libsvm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

func openText(t testing.TB, text string, splitSize int) table.Source {
	t.Helper()
	s, err := open(table.Input{Name: "t.svm", Data: strings.NewReader(text), Size: int64(len(text))}, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s.(*source).splitSize = int64(splitSize)
	return s
}

const messy = "# made up\n" +
	"+1 qid:4 0:1.5 7:-2e-3 # note 9:9\r\n" +
	"\n" +
	"  -1\t12:1\t\t3:0.12345678901234567  \r" +
	"1.0\n" +
	"2:5 000000000004:6#x\n" +
	"NA 67108863:0"

func TestEveryFormAtEverySplitSize(t *testing.T) {
	for size := 1; size <= len(messy)+1; size++ {
		s := openText(t, messy, size)
		tabletest.Expect(t, s, "features", table.Sparse, "0:1.5 7:-0.002", "3:0.12345678901234566 12:1", "", "2:5 4:6", "67108863:0")
		for _, kind := range []table.Kind{table.Number, table.Text} {
			tabletest.Expect(t, s, "label", kind, "1", "-1", "1", tabletest.Missing, tabletest.Missing)
		}
		tabletest.Expect(t, s, "label", table.Raw, "+1", "-1", "1.0", "", "NA")
		if got := s.Place(strings.Index(messy, "1.0\n")/size, 0); size < 4 && got != "t.svm line 5" {
			t.Errorf("in splits of %d bytes, the third row is at %q", size, got)
		}
	}
	if got := openText(t, messy, splitSize).Place(0, 3); got != "t.svm line 6" {
		t.Errorf("the fourth row is at %q", got)
	}
}

func TestFaults(t *testing.T) {
	for line, says := range map[string]string{
		"1 3:1 2:1 3:2":               "feature 3 is given twice",
		"1 3:1 3:1":                   "feature 3 is given twice",
		"1 3:":                        `"3:" is not a pair`,
		"1 3":                         `"3" is not a pair`,
		"1 :3":                        `":3" is not a pair`,
		"1 -3:1":                      `"-3:1" is not a pair`,
		"1 1.5:1":                     `"1.5:1" is not a pair`,
		"1 3:nan":                     `"nan" for feature 3 is not a finite number`,
		"1 3:1e999":                   "not a finite number",
		"1 3:1:2":                     "not a finite number",
		"1 3:1\x00\x1b":               `"1\x00\x1b"`,
		"1 67108864:1":                "limit of 67108863",
		"1 99999999999999999999999:1": "limit of 67108863",
		"1,2 3:1":                     `"1,2" is not a label`,
		"1e999 3:1":                   "is not a label",
	} {
		_, err := tabletest.Read(openText(t, "1 1:1 2:1\r\n\r\n"+line+"\r\n1 1:1", splitSize), 1, table.Sparse)
		tabletest.ExpectError(t, err, "t.svm line 3: ", says)
	}
}

func TestMatch(t *testing.T) {
	for head, want := range map[string]bool{
		messy:                     true,
		"1 1:1":                   true,
		"0\n0\n1 5:30\n1 5:3.5\n": true,
		"1 1:nan\n":               true,
		"1\n2\n3\n":               false,
		"12:30,1\n13:45,2\n":      false,
		"12:30 13:45\n":           false,
		"1 12:30\n2 9:05\n":       false,
		"1\t12:30\t125:59.5\n":    false,
		"1 12:30:15\n":            false,
		"1,12:3\n":                false,
		"id score\n1 3:1\n":       false,
		"1 3:1 home\n":            false,
		"1" + strings.Repeat(" 1:1", table.HeadSize/4-1) + " 1:": true,
	} {
		if got := match([]byte(head)); got != want {
			t.Errorf("match(%.30q) = %v", head, got)
		}
	}
}

// plainly is the format's definition, with the standard library alone.
func plainly(text string) (rows []string, ok bool) {
	finite := func(s string) (float64, bool) {
		x, err := strconv.ParseFloat(s, 64)
		return x, err == nil && !math.IsInf(x, 0) && strings.Trim(s, "0123456789+-.eE") == "" && !strings.Contains(s, "_")
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
		if len(words) == 0 {
			continue
		}
		if !strings.Contains(words[0], ":") {
			words = words[1:]
		}
		values := map[uint64]float64{}
		for _, word := range words {
			name, value, _ := strings.Cut(word, ":")
			if name == "qid" && value != "" {
				continue
			}
			index, err := strconv.ParseUint(name, 10, 64)
			_, repeated := values[index]
			if values[index], ok = finite(value); !ok || err != nil || repeated || index > table.MaxSparseIndex {
				return nil, false
			}
		}
		var pairs []string
		for _, index := range slices.Sorted(maps.Keys(values)) {
			pairs = append(pairs, fmt.Sprintf("%d:%s", index, tabletest.Number(values[index])))
		}
		rows = append(rows, strings.Join(pairs, " "))
	}
	return rows, true
}

func synthetic(rows, perRow int, value func(*rand.Rand) string) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for range rows {
		text.WriteString([]string{"-1", "+1"}[random.IntN(2)])
		index := 0
		for range random.IntN(2 * perRow) {
			index += 1 + random.IntN(1000)
			fmt.Fprintf(&text, " %d:%s", index, value(random))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func anyValue(r *rand.Rand) string {
	return strconv.FormatFloat(r.NormFloat64(), "feg"[r.IntN(3)], r.IntN(30), 64)
}

func TestLargeFiles(t *testing.T) {
	for _, text := range []string{synthetic(9000, 3, anyValue), synthetic(4, 20_000, anyValue)} {
		want, ok := plainly(text)
		if !ok {
			t.Fatal("the test's text is not valid")
		}
		for _, size := range []int{splitSize, 50_001} {
			tabletest.Expect(t, openText(t, text, size), "features", table.Sparse, want...)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(messy, uint8(200))
	f.Add(synthetic(3, 12, anyValue), uint8(40))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		match([]byte(text))
		got, err := tabletest.Read(openText(t, text, 16+int(size)), 1, table.Sparse)
		if err != nil && strings.Contains(err.Error(), "is not a label") {
			return
		}
		if want, ok := plainly(text); errors.Is(err, tabletest.ErrContract) || ok != (err == nil) || !slices.Equal(got, want) {
			t.Errorf("got %q and error %v, want %q and valid %v", got, err, want, ok)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, value := range map[string]func(*rand.Rand) string{
		"ones":      func(*rand.Rand) string { return "1" },
		"6 digits":  func(r *rand.Rand) string { return strconv.FormatFloat(r.Float64(), 'f', 6, 64) },
		"17 digits": func(r *rand.Rand) string { return strconv.FormatFloat(r.Float64(), 'g', 17, 64) },
	} {
		text := synthetic(5000, 75, value)
		b.Run(name, func(b *testing.B) {
			tabletest.Benchmark(b, openText(b, text, splitSize), len(text))
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*strings.Count(text, ":")), "ns/entry")
		})
	}
}
