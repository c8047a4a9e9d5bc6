package chain

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

const maxLine = 256 << 20

// A lineReader reads a bundle's lines. A bufio.Scanner would search a long line
// from its start again after each read.
type lineReader struct {
	in *bufio.Reader
	// number is that of the last line asked for.
	number int
}

func newLineReader(r io.Reader) *lineReader { return &lineReader{in: bufio.NewReader(AsUTF8(r))} }

// next returns a line without its end, or io.EOF if there is none.
func (r *lineReader) next() ([]byte, error) {
	r.number++
	var pieces [][]byte
	for size := 0; size <= maxLine; {
		piece, more, err := r.in.ReadLine()
		if err != nil && (pieces == nil || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		pieces, size = append(pieces, bytes.Clone(piece)), size+len(piece)
		if !more {
			return bytes.Join(pieces, nil), nil
		}
	}
	return nil, errors.New("it is over 256 MB")
}

// parse reads a line that follows the header.
func (r *lineReader) parse() (line bundleLine, size int, err error) {
	text, err := r.next()
	if errors.Is(err, io.EOF) {
		return line, 0, errors.New("the file ends before the chain does")
	}
	if err == nil {
		err = json.Unmarshal(text, &line)
	}
	if err == nil && !line.isSpelled(text) {
		err = errors.New("it is not as it was written")
	}
	return line, len(text), err
}

// hasMore reads on, and reports whether there is anything but blank lines.
func (r *lineReader) hasMore() bool {
	for {
		text, err := r.next()
		if err != nil || len(bytes.TrimSpace(text)) > 0 {
			return !errors.Is(err, io.EOF)
		}
	}
}
