// Package codec is the compact binary form in which the index keeps summaries
// and answers.
//
// It exists for speed: a check decodes hundreds of entries in a few
// milliseconds, which rules out a format that describes itself. Nothing stored
// in it outlives the build that wrote it, so it has no versions.
//
// One method both writes and reads a field, so a layout is stated only once:
//
//	func (s *Span) Transcode(c *codec.Coder) {
//		codec.Int(c, &s.Line)
//		codec.Int(c, &s.EndLine)
//	}
//
// Types with no such method are walked by reflection.
package codec

import (
	"encoding/binary"
	"errors"
	"slices"
	"sync"
)

// ErrMalformed is returned for bytes that [Marshal] did not write.
var ErrMalformed = errors.New("malformed encoding")

// A Transcoder states its own layout, which is faster than reflection.
type Transcoder interface{ Transcode(*Coder) }

// A Coder either writes or reads. After a fault it reads only zeros.
type Coder struct {
	reading, failed bool
	data            []byte
	// Each distinct string is stored once, and then referred to by its position.
	strings   []string
	positions map[string]int
}

// Marshal encodes what a pointer points at. Equal values give equal bytes.
func Marshal(pointer any) []byte {
	c := writers.Get().(*Coder)
	c.data, c.strings = c.data[:0], append(c.strings[:0], "")
	c.Any(pointer)
	body := len(c.data)
	c.Uvarint(uint64(len(c.strings)))
	for _, s := range c.strings {
		c.Uvarint(uint64(len(s)))
	}
	for _, s := range c.strings {
		c.data = append(c.data, s...)
		delete(c.positions, s)
	}
	out := slices.Concat(c.data[body:], c.data[:body])
	clear(c.strings)
	writers.Put(c)
	return out
}

var writers = sync.Pool{New: func() any { return &Coder{positions: map[string]int{}} }}

// Unmarshal decodes into what a pointer points at. Empty lists come back as nil.
func Unmarshal(data []byte, pointer any) error {
	c := &Coder{reading: true, data: data}
	c.readStrings()
	c.Any(pointer)
	if c.failed || len(c.data) > 0 {
		return ErrMalformed
	}
	return nil
}

// readStrings cuts all the strings from one allocation.
func (c *Coder) readStrings() {
	count, total := c.Count(0), 0
	sizes := *c
	for range count {
		total += c.Count(0)
	}
	text := string(c.take(total))
	if c.failed {
		return
	}
	c.strings = make([]string, count)
	for i := range c.strings {
		size := sizes.Uvarint(0)
		c.strings[i], text = text[:size], text[size:]
	}
}

// Reading reports whether the coder fills values, and does not write them.
func (c *Coder) Reading() bool { return c.reading }

func (c *Coder) fail() { c.failed, c.data = true, nil }

func (c *Coder) take(size int) []byte {
	if size > len(c.data) {
		c.fail()
		return nil
	}
	taken := c.data[:size:size]
	c.data = c.data[size:]
	return taken
}

// Uvarint writes a number and returns it, or reads one.
func (c *Coder) Uvarint(n uint64) uint64 {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, n)
		return n
	}
	if len(c.data) > 0 && c.data[0] < 0x80 { // as most are
		n, c.data = uint64(c.data[0]), c.data[1:]
		return n
	}
	n, size := binary.Uvarint(c.data)
	if size <= 0 {
		c.fail()
		return 0
	}
	c.data = c.data[size:]
	return n
}

// Fixed is [Coder.Uvarint] for a number that is seldom small, such as a hash.
func (c *Coder) Fixed(n uint64) uint64 {
	if !c.reading {
		c.data = binary.LittleEndian.AppendUint64(c.data, n)
		return n
	}
	if bytes := c.take(8); bytes != nil {
		return binary.LittleEndian.Uint64(bytes)
	}
	return 0
}

// Count is [Coder.Uvarint] for the length of what follows. Each item takes at
// least a byte, so no input can ask for much more memory than its own size.
func (c *Coder) Count(n int) int {
	count := c.Uvarint(uint64(n))
	if c.reading && count > uint64(len(c.data)) {
		c.fail()
		return 0
	}
	return int(count)
}

// String writes or reads a string.
func (c *Coder) String(s *string) {
	if c.reading {
		if at := c.Uvarint(0); at < uint64(len(c.strings)) {
			*s = c.strings[at]
		} else {
			c.fail()
		}
		return
	}
	at, known := 0, *s == ""
	if !known {
		at, known = c.positions[*s]
	}
	if !known {
		at = len(c.strings)
		c.positions[*s], c.strings = at, append(c.strings, *s)
	}
	c.Uvarint(uint64(at))
}

// Int writes or reads an integer.
func Int[N ~int | ~int32 | ~uint8 | ~uint32](c *Coder, n *N) {
	if decoded := N(c.Uvarint(uint64(*n))); c.reading {
		*n = decoded
	}
}

// Signed is [Int] for a number that is often negative.
func Signed(c *Coder, n *int32) {
	zigzag := uint32(*n<<1 ^ *n>>31)
	if Int(c, &zigzag); c.reading {
		*n = int32(zigzag>>1) ^ -int32(zigzag&1)
	}
}

// Hash is [Int] for a number that is seldom small.
func Hash[N ~uint64](c *Coder, n *N) {
	if decoded := N(c.Fixed(uint64(*n))); c.reading {
		*n = decoded
	}
}

// Bool writes or reads a boolean.
func (c *Coder) Bool(b *bool) {
	var bit uint64
	if *b {
		bit = 1
	}
	if bit = c.Uvarint(bit); c.reading {
		*b = bit != 0
	}
}

// Slice writes or reads a list, with a function for each item.
func Slice[Item any](c *Coder, items *[]Item, each func(*Item)) {
	if n := c.Count(len(*items)); c.reading && n > 0 {
		*items = make([]Item, n)
	}
	for i := range *items {
		each(&(*items)[i])
	}
}
