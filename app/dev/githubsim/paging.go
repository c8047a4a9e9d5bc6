package githubsim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	defaultPageSize = 30
	maxPageSize     = 100
)

// page returns the items that the request asks for, and links to the others.
func page[T any](c *request, items []T, wire func(T) object) []object {
	size := c.pageSize()
	number, _ := strconv.Atoi(c.query("page"))
	number = max(number, 1)
	last := (len(items) + size - 1) / size
	var links []string
	if number > 1 {
		links = append(links, c.link("prev", "page", number-1), c.link("first", "page", 1))
	}
	if number < last {
		links = append(links, c.link("next", "page", number+1), c.link("last", "page", last))
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	return wireAll(items[min(len(items), (number-1)*size):min(len(items), number*size)], wire)
}

// pageByCursor is page for the lists that run from newest to oldest and take a
// cursor, so that new items do not shift later pages. Items come oldest first.
func pageByCursor[T any](c *request, param string, items []T, wire func(T) object) []object {
	end := len(items)
	if cursor, err := strconv.Atoi(strings.TrimPrefix(c.query(param), "v1_")); err == nil {
		end = max(0, min(end, cursor))
	}
	start := max(0, end-c.pageSize())
	if start > 0 {
		c.header.Set("Link", c.link("next", param, fmt.Sprint("v1_", start)))
	}
	return wireAll(reversed(items[start:end]), wire)
}

func reversed[T any](items []T) []T {
	out := slices.Clone(items)
	slices.Reverse(out)
	return out
}

func (c *request) pageSize() int {
	if size, _ := strconv.Atoi(c.query("per_page")); size > 0 {
		return min(size, maxPageSize)
	}
	return defaultPageSize
}

func (c *request) link(rel, param string, value any) string {
	query := c.URL.Query()
	query.Set(param, fmt.Sprint(value))
	return fmt.Sprintf("<%s%s%s?%s>; rel=%q", c.sim.URL, apiPrefix, c.URL.EscapedPath(), query.Encode(), rel)
}
