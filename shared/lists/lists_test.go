package lists_test

import (
	"reflect"
	"strconv"
	"testing"

	"kustz-valtrace/shared/lists"
)

func TestLists(t *testing.T) {
	numbers, isOdd := []int{4, 3, 2, 1}, func(n int) bool { return n%2 == 1 }
	odd, even := lists.Partition(numbers, isOdd)
	for name, pair := range map[string][2]any{
		"Map":             {lists.Map(numbers, strconv.Itoa), []string{"4", "3", "2", "1"}},
		"Map of none":     {lists.Map([]int{}, strconv.Itoa), []string(nil)},
		"FlatMap":         {lists.FlatMap(odd, func(n int) []int { return []int{n, -n} }), []int{3, -3, 1, -1}},
		"Set":             {lists.Set(odd, strconv.Itoa), map[string]bool{"1": true, "3": true}},
		"GroupBy":         {lists.GroupBy(numbers, isOdd), map[bool][]int{true: {3, 1}, false: {4, 2}}},
		"Filter":          {lists.Filter(numbers, isOdd), []int{3, 1}},
		"Filter to none":  {lists.Filter(even, isOdd), []int(nil)},
		"Partition":       {[][]int{odd, even}, [][]int{{3, 1}, {4, 2}}},
		"Find":            {lists.Find(numbers, isOdd), 3},
		"Find none":       {lists.Find(even, isOdd), 0},
		"Count":           {lists.Count(numbers, isOdd), 2},
		"AppendNew":       {lists.AppendNew([]int{2}, 1, 2, 1), []int{2, 1}},
		"Unique":          {lists.Unique([]string{"b", "a", "b"}), []string{"a", "b"}},
		"Keys":            {lists.Keys(map[string]int{"b": 1}, nil, map[string]int{"a": 1, "b": 2}), []string{"a", "b"}},
		"the input stays": {numbers, []int{4, 3, 2, 1}},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("%s: got %#v, want %#v", name, pair[0], pair[1])
		}
	}
}
