// Command scan writes the amd64 assembly of the packages number and separator. Run it with go generate in each.
package main

import (
	"flag"
	"log"

	asm "github.com/mmcloughlin/avo/build"
)

func main() {
	kernels := flag.String("kernels", "", "number or separator")
	flag.Parse()
	asm.ConstraintExpr("!purego")
	for _, s := range []*isa{{name: "AVX512", lanes: 8}, {name: "AVX2", lanes: 4}} {
		switch *kernels {
		case "number":
			s.numberKernel("short", s.short)
			s.numberKernel("long", s.long)
		case "separator":
			s.classify()
			s.list()
		default:
			log.Fatalf("unknown kernels %q", *kernels)
		}
	}
	asm.Generate()
}
