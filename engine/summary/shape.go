package summary

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
)

// Shape is a digest of how a value is written. Layout, comments, the style of
// quotes, trailing commas and the value's place in the file do not change it.
// A variable counts by its name, and a closure only as being one.
func (c *Code) Shape(v Value) string {
	sum := sha256.Sum256(c.appendShape(nil, v))
	return hex.EncodeToString(sum[:12])
}

// CallShape is the Shape of Calls[call]: its callee and its arguments.
func (c *Code) CallShape(call int) string {
	return c.Shape(Value{Kind: Result, Ref: call})
}

func (c *Code) appendShape(shape []byte, v Value) []byte {
	kind, text, parts := v.Kind, v.Text, v.Parts
	if name := c.Name(v); name != "" && kind != Member {
		kind, text, parts = Symbol, name, nil
	}
	shape = appendText(appendText(append(shape, byte(kind)), v.Key), text)
	if kind == Result {
		shape, parts = c.appendShape(shape, c.Calls[v.Ref].Callee), c.Calls[v.Ref].Args
	}
	shape = binary.AppendUvarint(shape, uint64(len(parts)))
	for _, part := range parts {
		shape = c.appendShape(shape, part)
	}
	return shape
}

func appendText(shape []byte, text string) []byte {
	return append(binary.AppendUvarint(shape, uint64(len(text))), text...)
}

// Wording is a digest of what a call says: its texts, keys and members, and those
// of a lazy message. Unlike [Code.CallShape] it leaves out the names of variables,
// so that renaming one does not make an old violation new. It also leaves out the
// texts that omit accepts, if that is not nil.
func (c *Code) Wording(call int, omit func(string) bool) string {
	digest := sha256.New()
	c.writeWording(digest, Value{Kind: Result, Ref: call}, omit)
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

func (c *Code) writeWording(w io.Writer, root Value, omit func(string) bool) {
	for v := range c.Walk(root) {
		switch v.Kind {
		case Literal, Constant, Member:
			if omit == nil || !omit(v.Text) {
				fmt.Fprintf(w, "%q%q", v.Key, v.Text)
			}
		case Function:
			for _, returned := range c.Scopes[v.Ref].Returns {
				c.writeWording(w, returned, omit)
			}
		}
	}
}
