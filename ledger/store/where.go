package store

import (
	"fmt"
	"strings"
)

// A where is the terms of a WHERE clause, with their arguments.
type where struct {
	terms []string
	args  []any
}

// add adds a term if it applies. Each %d in it becomes an argument's number.
func (w *where) add(applies bool, term string, args ...any) {
	if !applies {
		return
	}
	var numbers []any
	for _, arg := range args {
		w.args = append(w.args, arg)
		numbers = append(numbers, len(w.args))
	}
	w.terms = append(w.terms, fmt.Sprintf(term, numbers...))
}

func (w *where) String() string { return strings.Join(w.terms, " AND ") }

// addOneOf spells a single value as an equality, which keeps an index's order.
func addOneOf[T any](w *where, applies bool, column string, values []T) {
	if len(values) == 1 {
		w.add(applies, column+" = $%d", values[0])
	} else {
		w.add(applies, column+" = ANY ($%d)", values)
	}
}
