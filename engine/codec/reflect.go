package codec

import (
	"fmt"
	"reflect"
	"sync"
)

// Any writes or reads what a pointer points at: numbers, strings, lists,
// pointers, and structs whose fields are all exported.
func (c *Coder) Any(pointer any) {
	v := reflect.ValueOf(pointer).Elem()
	layoutOf(v.Type())(c, v)
}

// A layout writes or reads one addressable value of a type.
type layout func(c *Coder, v reflect.Value)

var layouts sync.Map // reflect.Type -> layout

func layoutOf(t reflect.Type) layout {
	if known, ok := layouts.Load(t); ok {
		return known.(layout)
	}
	made := newLayout(t)
	layouts.Store(t, made)
	return made
}

func newLayout(t reflect.Type) layout {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[Transcoder]()) {
		return func(c *Coder, v reflect.Value) { v.Addr().Interface().(Transcoder).Transcode(c) }
	}
	switch t.Kind() {
	case reflect.Bool:
		return scalar(reflect.Value.Bool, reflect.Value.SetBool, func(c *Coder, b bool) bool { c.Bool(&b); return b })
	case reflect.String:
		return scalar(reflect.Value.String, reflect.Value.SetString, func(c *Coder, s string) string { c.String(&s); return s })
	case reflect.Int, reflect.Int32, reflect.Int64:
		return scalar(reflect.Value.Int, reflect.Value.SetInt, func(c *Coder, n int64) int64 { return int64(c.Uvarint(uint64(n))) })
	case reflect.Uint8, reflect.Uint32:
		return scalar(reflect.Value.Uint, reflect.Value.SetUint, (*Coder).Uvarint)
	case reflect.Uint64:
		return scalar(reflect.Value.Uint, reflect.Value.SetUint, (*Coder).Fixed)
	case reflect.Slice:
		return sliceLayout(t)
	case reflect.Pointer:
		return pointerLayout(t)
	case reflect.Struct:
		return structLayout(t)
	}
	panic(fmt.Sprintf("codec: %s cannot be encoded", t))
}

func scalar[T any](get func(reflect.Value) T, set func(reflect.Value, T), transcode func(*Coder, T) T) layout {
	return func(c *Coder, v reflect.Value) {
		if decoded := transcode(c, get(v)); c.reading {
			set(v, decoded)
		}
	}
}

// elementOf puts off the layout of an element, which may be of the type that holds it.
func elementOf(t reflect.Type) func() layout {
	return sync.OnceValue(func() layout { return layoutOf(t.Elem()) })
}

func sliceLayout(t reflect.Type) layout {
	element := elementOf(t)
	return func(c *Coder, v reflect.Value) {
		n, each := c.Count(v.Len()), element()
		if c.reading && n > 0 {
			v.Grow(n)
			v.SetLen(n)
			v.SetCap(n) // so that an append by one reader cannot reach another
		}
		for i := range n {
			each(c, v.Index(i))
		}
	}
}

func pointerLayout(t reflect.Type) layout {
	element := elementOf(t)
	return func(c *Coder, v reflect.Value) {
		present := !v.IsNil()
		if c.Bool(&present); !present {
			return
		}
		if c.reading {
			v.Set(reflect.New(t.Elem()))
		}
		element()(c, v.Elem())
	}
}

func structLayout(t reflect.Type) layout {
	fields := make([]layout, t.NumField())
	for i := range fields {
		fields[i] = layoutOf(t.Field(i).Type)
	}
	return func(c *Coder, v reflect.Value) {
		for i, field := range fields {
			field(c, v.Field(i))
		}
	}
}
