package document

import (
	"slices"
	"strconv"
	"strings"
)

// Select returns the values at a path such as "nodes/*/unique-id". A * is each
// child, and a ** is the value itself and everything below it.
func (v *Value) Select(path string) []*Value {
	if v == nil {
		return nil
	}
	found := []*Value{v}
	for step := range strings.SplitSeq(path, "/") {
		var next []*Value
		for _, at := range found {
			switch member := at.member(step); {
			case step == "*":
				next = append(next, at.Children...)
			case step == "**":
				next = slices.AppendSeq(next, at.All())
			case member != nil:
				next = append(next, member)
			}
		}
		found = next
	}
	return found
}

// Path says where v is, naming list items by their unique-id where they have
// one, so that it survives reordering: /nodes/orders/interfaces.
func (v *Value) Path() string {
	switch {
	case v.Parent == nil:
		return ""
	case v.Parent.Kind == Object:
		return v.Parent.Path() + "/" + shortened(v.Key)
	case v.Get("unique-id").Scalar() != "":
		return v.Parent.Path() + "/" + shortened(v.Get("unique-id").Scalar())
	}
	return v.Parent.Path() + "/" + strconv.Itoa(int(v.index))
}
