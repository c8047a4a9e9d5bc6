package canon

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"
)

// A member is a struct field as encoding/json names it.
type member struct {
	name string
	// key is the name in JSON, with its colon.
	key   []byte
	index []int

	omitEmpty, omitZero, quoted bool
}

var members sync.Map // reflect.Type -> []member

// membersOf lists a struct's members in canonical order.
func membersOf(t reflect.Type) []member {
	if known, ok := members.Load(t); ok {
		return known.([]member)
	}
	list := flatten(t, nil)
	// Of two members with one name, the one embedded less deeply wins.
	slices.SortStableFunc(list, func(a, b member) int {
		return cmp.Or(compareNames(a.name, b.name), len(a.index)-len(b.index))
	})
	list = slices.CompactFunc(list, func(a, b member) bool { return a.name == b.name })
	members.Store(t, list)
	return list
}

func flatten(t reflect.Type, path []int) (list []member) {
	for field := range t.Fields() {
		tag := strings.Split(field.Tag.Get("json"), ",")
		index := slices.Concat(path, field.Index)
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch name, options := tag[0], tag[1:]; {
		case field.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			list = append(list, flatten(inner, index)...)
		case field.IsExported() && name != "-":
			name = cmp.Or(name, field.Name)
			list = append(list, member{
				name: name, key: appendKey(nil, name), index: index,
				omitEmpty: slices.Contains(options, "omitempty"),
				omitZero:  slices.Contains(options, "omitzero"),
				quoted:    slices.Contains(options, "string"),
			})
		}
	}
	return list
}

func (m member) omits(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Struct:
		return m.omitZero && v.IsZero()
	case reflect.Array, reflect.Map, reflect.Slice:
		return m.omitEmpty && v.Len() == 0 || m.omitZero && v.IsZero()
	default:
		return (m.omitEmpty || m.omitZero) && v.IsZero()
	}
}

// compareNames orders by UTF-16 code units (RFC 8785, section 3.2.3).
func compareNames(a, b string) int {
	return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
}
