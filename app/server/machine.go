package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/plumbgate/plumbgate/app/server/mirror"
)

const (
	// leastFreeSpace is too little to fetch into. The cache has emptied itself well before.
	leastFreeSpace = 32 << 20
	// mostSkew is about where GitHub refuses the App's tokens. The ledger's times are wrong by as much.
	mostSkew = time.Minute
)

// diskProblem says why repositories cannot be fetched into the data folder, or returns "".
func diskProblem(dataDir string) string {
	dir := filepath.Join(dataDir, "git")
	if _, err := os.Stat(dir); err != nil {
		dir = dataDir // it is made when it is needed
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return "the data folder cannot be written: " + err.Error()
	}
	if free, err := mirror.FreeSpace(dir); err == nil && free < leastFreeSpace {
		return fmt.Sprintf("the data folder's disk has only %d MB free", free>>20)
	}
	return ""
}

// databaseProblem says that the database cannot be reached, or disagrees about the time, or returns "".
func (s *Server) databaseProblem(ctx context.Context) string {
	var theirs time.Time
	if err := s.db.QueryRow(ctx, "SELECT clock_timestamp()").Scan(&theirs); err != nil {
		return "the database cannot be reached"
	}
	return skewProblem(time.Since(theirs), "the database")
}

func skewProblem(ahead time.Duration, other string) string {
	if ahead.Abs() <= mostSkew {
		return ""
	}
	return fmt.Sprintf("this machine's clock differs from that of %s by %v", other, ahead.Abs().Round(time.Second))
}
