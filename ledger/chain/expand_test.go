package chain

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestAnEventThatRepeatsItsPartsIsNotExpanded(t *testing.T) {
	attached := &Attachments{}
	content := bytes.Repeat([]byte("1"), 1<<20)
	for range maxNesting {
		digest := Sum(content)
		attached.AddPart(digest, content)
		content = bytes.Repeat(fmt.Appendf(nil, `"␛part:%s",`, digest), 1000)
	}
	event := &Event{data: content, attached: attached}
	if _, err := event.Data(); err == nil || !strings.Contains(err.Error(), "over 512 MB") {
		t.Errorf("a terabyte gave %v", err)
	}
}
