package index

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/plumbgate/plumbgate/engine/tree"
)

// A Key stands for one thing that can be read. Its top byte is free for the kind
// of record that is filed under it.
type Key uint64

// KeyOf hashes the parts of a name.
func KeyOf(parts ...string) Key {
	var key Key
	for _, part := range parts {
		key = key.And(part)
	}
	return key
}

// And is the key with one more part.
func (k Key) And(part string) Key { return k.With(xxhash.Sum64String(part)) }

// With is the key with one more part, which is a number or a hash.
func (k Key) With(part uint64) Key {
	const odd = 0x9e3779b97f4a7c15
	mixed := (uint64(k) + 1) * odd
	mixed = (mixed ^ mixed>>29 ^ part) * odd
	return Key(mixed^mixed>>32) & hashBits
}

const hashBits = 1<<56 - 1

// A recordKind is a kind of record in a layer.
type recordKind uint8

const (
	folderRecord   recordKind = iota + 1 // a folder's entries
	summaryRecord                        // a blob's summary
	wordsRecord                          // a blob's words
	abridgedRecord                       // a blob's summary, as other files see it
	pageRecord                           // a page of a list
	postingsRecord                       // a bucket of labels or of reads
	answerRecord                         // an answer; the query's rank is added to this
)

// isOfFiles reports a record of the tree or of a blob, and not of any answer.
func (k recordKind) isOfFiles() bool { return folderRecord <= k && k < pageRecord }

func (k Key) as(kind recordKind) Key { return k&hashBits | Key(kind)<<56 }
func (k Key) kind() recordKind       { return recordKind(k >> 56) }

// contentKey is read by whoever looks inside a file.
func contentKey(path string) Key { return KeyOf("content", path) }

// listingKey is read by whoever lists a folder.
func listingKey(dir string) Key { return KeyOf("listing", dir) }

// presenceKey is read by whoever asks whether a path exists. Paths that differ
// only in their extensions share one, since an import is tried with each.
func presenceKey(path string) Key {
	dir := tree.Parent(path)
	stem, _, _ := strings.Cut(strings.TrimLeft(path[len(dir):], "/."), ".")
	return KeyOf("presence", dir, stem)
}
