package calm

import (
	"errors"
	"strings"

	"github.com/plumbgate/plumbgate/engine/calm/document"
	"github.com/plumbgate/plumbgate/engine/calm/schema"
)

// load follows a reference with its fragment, to a meta schema or a file.
func (v *Validator) load(ref string, at *document.Value) (*document.Value, error) {
	address, fragment, _ := strings.Cut(ref, "#")
	root, err := v.loadWhole(address, at)
	if err != nil {
		return nil, err
	}
	if part := schema.Fragment(root, fragment); part != nil {
		return part, nil
	}
	return nil, errors.New("nothing is defined at " + ref)
}

func (v *Validator) loadWhole(address string, at *document.Value) (*document.Value, error) {
	if v.isBuiltIn(at) {
		address = schema.Absolute(address, at)
	}
	if !IsBuiltIn(address) {
		return v.loadFile(address, at)
	}
	if root := v.builtIns[address]; root != nil {
		return root, nil
	}
	root, err := builtIn(address)
	if err != nil {
		// The user may have supplied a draft that is too old to be built in.
		if supplied, missing := v.loadFile(address, at); missing == nil {
			return supplied, nil
		}
		return nil, err
	}
	v.builtIns[address] = root
	return root, nil
}

func (v *Validator) isBuiltIn(value *document.Value) bool {
	root := value.Root()
	return v.builtIns[root.Get("$id").Scalar()] == root
}
