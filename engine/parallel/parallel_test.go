package parallel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/parallel"
)

func TestResultsKeepTheOrderOfTheItems(t *testing.T) {
	if got := parallel.Map([]int{1, 2, 3, 4}, func(n int) int { return n * n }); !slices.Equal(got, []int{1, 4, 9, 16}) {
		t.Errorf("got %v", got)
	}
}

// A panic that stayed in a worker's goroutine would end the whole server.
func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "a fault in the work") {
			t.Errorf("recovered %q", cause)
		}
	}()
	parallel.Each(make([]int, 64), func(int) { panic("a fault in the work") })
}
