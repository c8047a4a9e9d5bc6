package index

import (
	"slices"

	"github.com/plumbgate/plumbgate/engine/codec"
)

// A list is one of a layer's sequences, by its number: the keys of one query's answers,
// or the ids of all that were computed. Postings refer to their positions. It is stored
// in pages, so that the cost of looking at an item does not grow with the tree.
type list[Item any] struct {
	layer  *layer
	number int
}

const pageSize = 128

// keys are those that the layer itself has an answer for.
func (l *layer) keys(rank int) list[string] { return list[string]{l, rank} }

// computed are the answers that were worked out for the layer, be they new or found the same.
func (l *layer) computed() list[Key] { return list[Key]{l, readsList} }

func (l list[Item]) pageKey(page int) Key { return (Key(l.number)<<32 | Key(page)).as(pageRecord) }

func (l list[Item]) writeTo(records *memoryTable, items []Item) {
	for page, items := range slices.Collect(slices.Chunk(items, pageSize)) {
		records.put(l.pageKey(page), codec.Marshal(&items))
	}
}

func (l list[Item]) page(page int) []Item {
	return cached(l.layer, l.pageKey(page), func() (items []Item) {
		if record := l.layer.get(l.pageKey(page)); record != nil {
			l.layer.unmarshal(record, &items)
		}
		return items
	})
}

// at returns the item at a position, which only a damaged layer lacks.
func (l list[Item]) at(position int) (item Item, ok bool) {
	if page := l.page(position / pageSize); position%pageSize < len(page) {
		return page[position%pageSize], true
	}
	return item, false
}

func (l list[Item]) all() (items []Item) {
	for page := 0; len(items) == page*pageSize; page++ {
		items = append(items, l.page(page)...)
	}
	return items
}
