package sitter

import (
	"fmt"
	"strings"
	"testing"
)

// A scanner whose state overflows aborts the test.
func TestNoStateOverflowsAScanner(t *testing.T) {
	for name, c := range map[string]struct {
		grammar Grammar
		text    func(size int) string
	}{
		// The state must end within two bytes of the buffer's end, so the first tag's length varies.
		"nested heredocs": {Ruby, func(n int) string {
			return "x = <<B" + strings.Repeat("B", n%5) + "\n" + strings.Repeat("#{<<A}\n", n) + strings.Repeat("A\n", n)
		}},
		"heredocs in one call": {Ruby, func(n int) string { return "f(" + strings.Repeat("<<A, ", n) + "1)\n" + strings.Repeat("A\n", n) }},
		"a long tag":           {Ruby, func(n int) string { return fmt.Sprintf("x = <<%s\n%[1]s\n", strings.Repeat("A", n)) }},
		"nested strings":       {Ruby, func(n int) string { return strings.Repeat(`"#{`, n) + "1" + strings.Repeat(`}"`, n) }},
		"PHP's tag":            {PHP, func(n int) string { return fmt.Sprintf("<?php $x = <<<%s\n%[1]s;\n", strings.Repeat("A", n)) }},
		"indentations": {Python, func(n int) string {
			var text strings.Builder
			for depth := range n {
				text.WriteString(strings.Repeat(" ", depth) + "if x:\n")
			}
			return text.String() + strings.Repeat(" ", n) + "f'{x}'\n"
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, size := range []int{3, 100, 205, 255, 256, 257, 258, 259, 511, 600, 1100} {
				tree, err := Parse(t.Context(), c.grammar, c.text(size))
				if err != nil || size == 3 && tree == nil {
					t.Errorf("at size %d: parsed is %v, and the error %v", size, tree != nil, err)
				}
			}
		})
	}
}
