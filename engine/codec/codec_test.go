package codec_test

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/plumbgate/plumbgate/engine/codec"
	"github.com/plumbgate/plumbgate/engine/lang"
	"github.com/plumbgate/plumbgate/engine/summary"
)

type record struct {
	Name     string
	Count    int
	IsSet    bool
	Hash     uint64
	Next     *record
	Children []record
}

var sample = record{Name: "orders", Count: -3, IsSet: true, Hash: 1 << 63, Next: &record{Name: "orders"}, Children: []record{{Name: "é\x00"}, {}}}

func TestAValueComesBackAsItWas(t *testing.T) {
	var decoded record
	if err := codec.Unmarshal(codec.Marshal(&sample), &decoded); err != nil || !reflect.DeepEqual(sample, decoded) {
		t.Errorf("got %+v, %v", decoded, err)
	}
}

func TestCutOrPaddedBytesAreMalformed(t *testing.T) {
	whole := codec.Marshal(&sample)
	for size := range whole {
		if err := codec.Unmarshal(whole[:size], &record{}); !errors.Is(err, codec.ErrMalformed) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
	if err := codec.Unmarshal(append(whole, 0), &record{}); !errors.Is(err, codec.ErrMalformed) {
		t.Errorf("padded: %v", err)
	}
}

// Whatever is accepted as a summary has one encoding from then on.
func FuzzSummary(f *testing.F) {
	parsed, err := lang.InProcess{}.Summarize(f.Context(), "app.py", []byte("import requests\n\ndef ping(host='billing'):\n    return requests.get(f'http://{host}/ping')\n"))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(codec.Marshal(parsed))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second summary.File
		if codec.Unmarshal(data, &first) != nil {
			return
		}
		encoded := codec.Marshal(&first)
		if err := codec.Unmarshal(encoded, &second); err != nil || !bytes.Equal(encoded, codec.Marshal(&second)) {
			t.Fatalf("the encoding changes: %v", err)
		}
	})
}
