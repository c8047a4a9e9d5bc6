package store

import "github.com/jackc/pgx/v5/pgtype"

// column takes one value from each item, as an array for unnest. One statement
// can so write any number of rows, and pgx encodes this type without reflection.
func column[Item, Value any](items []Item, of func(Item) Value) pgtype.FlatArray[Value] {
	values := make(pgtype.FlatArray[Value], len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	return values
}
