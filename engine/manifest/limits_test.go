package manifest

import (
	"errors"
	"strings"
	"testing"
)

func TestEnvFilePastALimitIsRefused(t *testing.T) {
	const line = "A_URL=http://a\n"
	for _, name := range []string{".env", ".env.production", "deploy/app.env"} {
		if file, err := Summarize(name, []byte(strings.Repeat(line, maxVariables))); err != nil || len(file.Bindings) != maxVariables {
			t.Errorf("%s at the limit: %v", name, err)
		}
		for _, text := range []string{strings.Repeat(line, 190_000), line + strings.Repeat("#", maxSize)} {
			if _, err := Summarize(name, []byte(text)); !errors.Is(err, errLimit) {
				t.Errorf("%s of %d bytes: %v", name, len(text), err)
			}
		}
	}
}
