package summary

import "github.com/plumbgate/plumbgate/engine/codec"

// Transcode implements [codec.Transcoder]. Without it a file would take over the
// method of its Code, and lose its Config.
func (f *File) Transcode(c *codec.Coder) {
	f.Code.Transcode(c)
	c.Any(&f.Config)
}

// Transcode implements [codec.Transcoder]. Code is most of what the index holds,
// so its layout is written out. Words are left out: few readers need them, and
// they are stored apart as [WordList].
func (code *Code) Transcode(coder *codec.Coder) {
	c := &transcoder{Coder: coder}
	c.String(&code.Language)
	c.String(&code.Package)
	codec.Slice(coder, &code.Imports, c.imported)
	codec.Slice(coder, &code.Scopes, c.scope)
	codec.Slice(coder, &code.Defs, c.def)
	codec.Slice(coder, &code.Calls, c.call)
	codec.Slice(coder, &code.Statements, c.statement)
	codec.Slice(coder, &code.Exits, c.exit)
	codec.Slice(coder, &code.Catches, c.catch)
	codec.Slice(coder, &code.Ifs, func(arms *[2]Span) {
		c.span(&arms[0])
		c.span(&arms[1])
	})
}

// A WordList is a file's words, as they are stored.
type WordList []Word

// Transcode implements [codec.Transcoder]. Each place is stored as its distance from the one before.
func (words *WordList) Transcode(c *codec.Coder) {
	var previous Word
	codec.Slice(c, (*[]Word)(words), func(w *Word) {
		line, start, size := w.Line-previous.Line, w.Start-previous.Start, w.End-w.Start
		c.String(&w.Text)
		c.Bool(&w.Literal)
		codec.Int(c, &line)
		codec.Int(c, &start)
		codec.Int(c, &size)
		if c.Reading() {
			w.Line, w.Start = previous.Line+line, previous.Start+start
			w.End = w.Start + size
		}
		previous = *w
	})
}

type transcoder struct {
	*codec.Coder
	// spare is where the next lists of values are cut from, to save allocations.
	spare []Value
	batch int
}

func (c *transcoder) int(n *int) { codec.Int(c.Coder, n) }

func (c *transcoder) span(s *Span) {
	c.int(&s.Line)
	c.int(&s.EndLine)
	c.int(&s.Start)
	c.int(&s.End)
}

func (c *transcoder) imported(i *Import) {
	c.String(&i.Module)
	c.String(&i.Name)
	c.String(&i.As)
	c.Bool(&i.TypeOnly)
	codec.Int(c.Coder, &i.Scope)
	c.span(&i.Span)
}

func (c *transcoder) scope(s *Scope) {
	codec.Int(c.Coder, &s.Kind)
	c.String(&s.Name)
	c.int(&s.Parent)
	c.String(&s.Owner)
	codec.Slice(c.Coder, &s.Bases, c.String)
	c.String(&s.Type)
	codec.Slice(c.Coder, &s.TypeArgs, c.String)
	c.Bool(&s.Static)
	c.Bool(&s.Keyed)
	c.Bool(&s.Data)
	codec.Slice(c.Coder, &s.Params, c.int)
	c.values(&s.Returns)
	c.int(&s.Exit)
	codec.Slice(c.Coder, &s.Annotations, c.int)
	c.span(&s.Span)
}

func (c *transcoder) def(d *Def) {
	codec.Int(c.Coder, &d.Kind)
	c.String(&d.Name)
	c.int(&d.Scope)
	c.String(&d.Type)
	codec.Slice(c.Coder, &d.TypeArgs, c.String)
	c.Bool(&d.Pointer)
	c.Bool(&d.Variadic)
	c.value(&d.Value)
	c.value(&d.Target)
	codec.Slice(c.Coder, &d.Later, c.int)
	codec.Slice(c.Coder, &d.Annotations, c.int)
	c.span(&d.Span)
}

func (c *transcoder) call(call *Call) {
	codec.Int(c.Coder, &call.Form)
	c.value(&call.Callee)
	codec.Slice(c.Coder, &call.TypeArgs, c.String)
	c.values(&call.Args)
	c.int(&call.Scope)
	c.span(&call.Span)
}

func (c *transcoder) statement(s *Statement) {
	codec.Int(c.Coder, &s.Kind)
	c.value(&s.Value)
	c.int(&s.Scope)
	c.int(&s.If)
	c.span(&s.Span)
}

func (c *transcoder) exit(e *Exit) {
	c.int(&e.Scope)
	c.int(&e.Value)
	c.span(&e.Span)
}

func (c *transcoder) catch(catch *Catch) {
	codec.Slice(c.Coder, &catch.Types, c.String)
	c.int(&catch.Def)
	c.int(&catch.Scope)
	c.span(&catch.Tried)
	c.span(&catch.Span)
}

// A value starts with its kind, and above that a bit for each field that is set.
const (
	hasText = 1 << (iota + 5)
	hasParts
	hasRef
	hasKey
	hasLine
	isRooted
	kindBits = hasText - 1
)

func (c *transcoder) value(v *Value) {
	head := uint64(v.Kind)
	if !c.Reading() {
		head |= bitIf(v.Text != "", hasText) | bitIf(len(v.Parts) > 0, hasParts) | bitIf(v.Ref != 0, hasRef) | bitIf(v.Key != "", hasKey) | bitIf(v.Line != 0, hasLine)
		head |= bitIf(v.Rooted, isRooted)
	}
	if head = c.Uvarint(head); c.Reading() {
		v.Kind, v.Rooted = Kind(head&kindBits), head&isRooted != 0
	}
	if head&hasText != 0 {
		c.String(&v.Text)
	}
	if head&hasParts != 0 {
		c.values(&v.Parts)
	}
	if head&hasRef != 0 {
		c.int(&v.Ref)
	}
	if head&hasKey != 0 {
		c.String(&v.Key)
	}
	if head&hasLine != 0 {
		codec.Int(c.Coder, &v.Line)
	}
}

func bitIf(set bool, bit uint64) uint64 {
	if set {
		return bit
	}
	return 0
}

func (c *transcoder) values(values *[]Value) {
	const largestBatch = 64
	if n := c.Count(len(*values)); c.Reading() && n > 0 {
		if n > len(c.spare) {
			c.batch = min(2*c.batch+4, largestBatch)
			c.spare = make([]Value, max(n, c.batch))
		}
		*values, c.spare = c.spare[:n:n], c.spare[n:]
	}
	for i := range *values {
		c.value(&(*values)[i])
	}
}
