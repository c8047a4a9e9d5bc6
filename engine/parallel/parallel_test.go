package parallel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/plumbgate/plumbgate/engine/parallel"
)

func TestResultsKeepTheOrderOfTheItems(t *testing.T) {
	assert.Equal(t, []int{1, 4, 9, 16}, parallel.Map([]int{1, 2, 3, 4}, func(n int) int { return n * n }))
	assert.Empty(t, parallel.Map(nil, func(n int) int { return n }))
}

// A panic that stayed in a worker's goroutine would end the whole server.
func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() { assert.Contains(t, recover(), "a fault in the work") }()
	parallel.Each(make([]int, 64), func(int) { panic("a fault in the work") })
}
