package index

import (
	"bytes"
	"maps"
	"testing"
)

// A damaged file yields the records that were written or reports the damage, and never other records.
func FuzzDamagedTable(f *testing.F) {
	written := newMemoryTable()
	for i := range 300 {
		written.put(KeyOf("record").With(uint64(i)), bytes.Repeat([]byte{byte(i)}, 1+i%90))
	}
	var file bytes.Buffer
	if err := written.writeTo(&file); err != nil {
		f.Fatal(err)
	}
	f.Add(uint(0), []byte{}, uint(0))
	f.Add(uint(5000), []byte{0xff, 0xff}, uint(0))
	f.Add(uint(file.Len()-4), []byte{0xff, 0xff, 0xff, 0x7f}, uint(0))
	f.Add(uint(0), []byte{}, uint(9))
	f.Fuzz(func(t *testing.T, at uint, noise []byte, cut uint) {
		damaged := bytes.Clone(file.Bytes())
		copy(damaged[at%uint(len(damaged)):], noise)
		damaged = damaged[:len(damaged)-int(cut%uint(len(damaged)))]
		read, err := openTable(bytes.NewReader(damaged), len(damaged))
		if err == nil {
			records := maps.Collect(read.all())
			if err = read.err(); err == nil && !maps.EqualFunc(written.records, records, bytes.Equal) {
				t.Fatal("other records were read")
			}
		}
		if isWhole := bytes.Equal(damaged, file.Bytes()); isWhole != (err == nil) {
			t.Fatalf("whole: %t, error: %v", isWhole, err)
		}
	})
}
