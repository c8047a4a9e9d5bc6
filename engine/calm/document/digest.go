package document

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"
)

// A Spelling makes one of the ways to write a value's key and text.
type Spelling func(key, text string) (string, string)

// Digest identifies what a policy document means. Layout does not count, nor
// does order, except in prefixItems and layers, where position has meaning.
// With no Spelling, keys and texts count as written.
func (v *Value) Digest(plain Spelling) string {
	if v == nil {
		return ""
	}
	unnamed := *v
	unnamed.Key = ""
	sum := (&digester{plain: plain}).sum(&unnamed)
	return hex.EncodeToString(sum[:16])
}

type sum = [sha256.Size]byte

// A digester hashes each value with the sums of its children, in memory that it reuses.
type digester struct {
	plain  Spelling
	sums   []sum
	buffer []byte
}

func (d *digester) sum(v *Value) sum {
	first := len(d.sums)
	for _, child := range v.Children {
		sum := d.sum(child)
		d.sums = append(d.sums, sum)
	}
	children := d.sums[first:]
	if d.sums = d.sums[:first]; v.Key != "prefixItems" && !SameFolded(v.Key, "layers") {
		slices.SortFunc(children, func(a, b sum) int { return bytes.Compare(a[:], b[:]) })
	}
	key, text := v.Key, v.Text
	if v.Kind == Number {
		text = v.Canonical()
	}
	if d.plain != nil {
		key, text = d.plain(key, text)
	}
	d.buffer = binary.AppendUvarint(append(d.buffer[:0], byte(v.Kind)), uint64(len(key)))
	d.buffer = append(append(d.buffer, key...), text...)
	for i := range children {
		d.buffer = append(d.buffer, children[i][:]...)
	}
	return sha256.Sum256(d.buffer)
}
