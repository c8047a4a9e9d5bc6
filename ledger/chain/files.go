package chain

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxText bounds a file of keys or of checkpoints, such as years of check runs' summaries.
const maxText = 64 << 20

// LoadPublicKeys reads keys that a person supplies, each as its text or as the
// path of a file that holds it.
func LoadPublicKeys(sources []string) (keys []PublicKey, err error) {
	for _, source := range sources {
		text := source
		if !IsKeyText(source) {
			if text, err = readText(source); err != nil {
				return nil, fmt.Errorf("reading a public key: %w", err)
			}
		}
		key, err := parsePublicKey(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// IsKeyText tells a public key written out from the name of a file.
func IsKeyText(source string) bool { return strings.HasPrefix(source, keyPrefix) }

// LoadCheckpoints reads the checkpoints in some files, each of which must hold one.
func LoadCheckpoints(paths []string) (checkpoints []Checkpoint, err error) {
	for _, path := range paths {
		text, err := readText(path)
		if err != nil {
			return nil, fmt.Errorf("reading checkpoints: %w", err)
		}
		found, err := FindCheckpoints(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		checkpoints = append(checkpoints, found...)
	}
	return checkpoints, nil
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(AsUTF8(file), maxText+1))
	if len(text) > maxText {
		return "", fmt.Errorf("%s is over 64 MB", path)
	}
	return string(text), err
}

// AsUTF8 follows a byte order mark, such as PowerShell writes for "> FILE".
func AsUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
