// Package canon writes Go values as canonical JSON (RFC 8785) that loses nothing.
//
// encoding/json replaces invalid UTF-8, and RFC 8785 rounds integers beyond
// 2^53. Evidence can afford neither, so both are escaped here, reversibly.
// Struct tags mean what they mean to encoding/json.
package canon

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/gowebpki/jcs"
)

// maxExact is the largest integer that every JSON reader holds exactly (RFC 7493).
const maxExact = 1<<53 - 1

// A Lift may take a value out of the JSON and give a reference in its place.
// The name is that of the struct member that holds the value, if one does.
type Lift func(name string, v reflect.Value) (ref Ref, lifted bool, err error)

// Marshal returns the canonical JSON of v. Lift may be nil.
func Marshal(v any, lift Lift) ([]byte, error) {
	e := encoder{out: make([]byte, 0, 768), lift: lift}
	err := e.value("", reflect.ValueOf(v))
	return e.out, err
}

// Unmarshal reverses [Marshal], once lifted values are back in place.
func Unmarshal(data []byte, v any) error {
	if !bytes.Contains(data, []byte(mark)) {
		return json.Unmarshal(data, v)
	}
	data, _ = Expand(data, func(ref Ref) ([]byte, error) {
		if ref.Sort == largeInteger {
			return []byte(ref.ID), nil
		}
		return nil, nil
	})
	if err := json.Unmarshal(data, v); err != nil {
		return err
	}
	unescapeAll(reflect.ValueOf(v))
	return nil
}

type encoder struct {
	out  []byte
	lift Lift
}

func (e *encoder) value(name string, v reflect.Value) error {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if !v.IsValid() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.IsNil() {
		e.out = append(e.out, "null"...)
		return nil
	}
	if e.lift != nil {
		if ref, lifted, err := e.lift(name, v); lifted || err != nil {
			e.out = ref.appendTo(e.out)
			return err
		}
	}
	if v.Type().NumMethod() > 0 {
		switch own := v.Interface().(type) {
		case time.Time:
			e.out = append(own.AppendFormat(append(e.out, '"'), time.RFC3339Nano), '"')
			return nil
		case json.Marshaler:
			return e.delegate(own)
		case encoding.TextMarshaler:
			text, err := own.MarshalText()
			e.out = AppendString(e.out, string(text))
			return err
		}
	}
	return e.plain(v)
}

func (e *encoder) plain(v reflect.Value) error {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		e.out = AppendString(e.out, v.String())
	case kind == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case v.CanInt() && -maxExact <= v.Int() && v.Int() <= maxExact:
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case v.CanUint() && v.Uint() <= maxExact:
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case v.CanInt() || v.CanUint():
		e.out = Ref{Sort: largeInteger, ID: digits(v)}.appendTo(e.out)
	case kind == reflect.Struct:
		return e.object(v)
	case kind == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return e.dictionary(v)
	case kind == reflect.Array || kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		return e.array(v)
	default:
		return e.delegate(v.Interface())
	}
	return nil
}

func (e *encoder) object(v reflect.Value) error {
	e.out = append(e.out, '{')
	for _, member := range membersOf(v.Type()) {
		field, err := v.FieldByIndexErr(member.index)
		if err != nil || member.omits(field) {
			continue
		}
		e.separate()
		e.out = append(e.out, member.key...)
		if member.quoted && (field.CanInt() || field.CanUint()) {
			e.out = AppendString(e.out, digits(field))
		} else if err := e.value(member.name, field); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}

func (e *encoder) dictionary(v reflect.Value) error {
	entries := make(map[string]reflect.Value, v.Len())
	for key, value := range v.Seq2() {
		entries[Escape(key.String())] = value
	}
	e.out = append(e.out, '{')
	for _, key := range slices.SortedFunc(maps.Keys(entries), compareNames) {
		e.separate()
		e.out = appendKey(e.out, Unescape(key))
		if err := e.value("", entries[key]); err != nil {
			return err
		}
	}
	e.out = append(e.out, '}')
	return nil
}

// separate puts a comma before each member of an object but the first.
func (e *encoder) separate() {
	if e.out[len(e.out)-1] != '{' {
		e.out = append(e.out, ',')
	}
}

func (e *encoder) array(v reflect.Value) error {
	e.out = append(e.out, '[')
	for i := range v.Len() {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if err := e.value("", v.Index(i)); err != nil {
			return err
		}
	}
	e.out = append(e.out, ']')
	return nil
}

// delegate leaves floats, bytes and types with their own JSON to the libraries.
func (e *encoder) delegate(v any) error {
	data, err := json.Marshal([]any{v})
	if err == nil {
		data, err = jcs.Transform(data)
	}
	if err != nil {
		return fmt.Errorf("writing a %T: %w", v, err)
	}
	e.out = append(e.out, bytes.ReplaceAll(data[1:len(data)-1], []byte(mark), []byte(Escape(mark)))...)
	return nil
}

func digits(v reflect.Value) string {
	if v.CanInt() {
		return strconv.FormatInt(v.Int(), 10)
	}
	return strconv.FormatUint(v.Uint(), 10)
}
