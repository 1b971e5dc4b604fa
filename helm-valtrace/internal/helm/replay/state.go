package replay

import (
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"helm.sh/helm/v4/pkg/chart/common"
)

// table is a map that templates can change: one of the values, a chart's dot, or the result of dict.
type table = map[string]any

func asTable(value any) (table, bool) {
	switch value := value.(type) {
	case table:
		return value, value != nil
	case common.Values:
		return value, value != nil
	}
	return nil, false
}

func addressOf(t table) unsafe.Pointer { return reflect.ValueOf(t).UnsafePointer() }

// Same reports whether two values are equal scalars, or one map or list in memory. It misses equal copies.
func Same(a, b any) bool {
	switch a := a.(type) {
	case nil, string, bool, int, int64, float64:
		return a == b
	case table:
		b, ok := b.(table)
		return ok && addressOf(a) == addressOf(b)
	case []any:
		b, ok := b.([]any)
		return ok && len(a) == len(b) && (a == nil) == (b == nil) && (len(a) == 0 || &a[0] == &b[0])
	}
	return false
}

// eachTable visits a value that is a table, or the tables in a list at any depth.
func eachTable(value any, visit func(table)) {
	switch value := value.(type) {
	case nil, string, bool, int, int64, float64, []string, []byte:
	case []any:
		for _, item := range value {
			eachTable(item, visit)
		}
	default:
		if t, ok := asTable(value); ok {
			visit(t)
		} else if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
			for _, item := range list.Seq2() {
				eachTable(item.Interface(), visit)
			}
		}
	}
}

// adopted is the one number of all the tables that templates have made and then stored where others can reach them.
const adopted = -1

// state is all that the templates of one render share: the tables that can be reached from the root chart's dot.
// A table has the same number in every render of a Recording.
type state struct {
	// tables starts with the dot.
	tables  []table
	numbers map[unsafe.Pointer]int
	// hasStrings says that a template has stored a []string, which sortAlpha would change in place.
	hasStrings bool
	// lost says that a template may have changed what the journal does not hold.
	lost bool
	// journal and adopted hold what restore has to undo.
	journal []entry
	adopted []table
}

// put sets a key in a way that restore undoes.
func (s *state) put(t table, key string, value any) {
	if s != nil {
		s.journal = append(s.journal, entryOf(t, key))
	}
	t[key] = value
}

// restore makes the state ready for another render, which is far quicker than a new copy.
func (s *state) restore() {
	for _, before := range slices.Backward(s.journal) {
		if before.wasSet {
			before.table[before.key] = before.value
		} else {
			delete(before.table, before.key)
		}
	}
	for _, t := range s.adopted {
		delete(s.numbers, addressOf(t))
	}
	*s = state{tables: s.tables, numbers: s.numbers}
}

func (s *state) numberOf(t table) (int, bool) {
	if s == nil {
		return 0, false
	}
	if s.numbers == nil {
		s.numbers = make(map[unsafe.Pointer]int, len(s.tables))
		for number, one := range s.tables {
			s.numbers[addressOf(one)] = number
		}
	}
	number, ok := s.numbers[addressOf(t)]
	return number, ok
}

// snapshot is a state before any template has run. It is only read and copied.
type snapshot struct {
	state
	// links holds, for each table, the keys whose values a copy must not share.
	links [][]string
}

func newSnapshot(dot table) *snapshot {
	s := &snapshot{state: state{numbers: map[unsafe.Pointer]int{}}}
	var add func(table)
	add = func(t table) {
		if _, isKnown := s.numberOf(t); isKnown {
			return
		}
		number := len(s.tables)
		s.numbers[addressOf(t)] = number
		s.tables, s.links = append(s.tables, t), append(s.links, nil)
		for key, value := range t {
			isLink := isMergeable(value)
			eachTable(value, func(below table) {
				isLink = true
				add(below)
			})
			if isLink {
				s.links[number] = append(s.links[number], key)
			}
		}
	}
	add(dot)
	return s
}

// copy returns a state for one render. A table that lies in two places, as a global may, does so in the copy too.
func (s *snapshot) copy() *state {
	c := &state{tables: make([]table, len(s.tables))}
	for number, t := range s.tables {
		c.tables[number] = maps.Clone(t)
	}
	twin := func(t table) table { return c.tables[s.numbers[addressOf(t)]] }
	for number, keys := range s.links {
		for _, key := range keys {
			c.tables[number][key] = copyValue(s.tables[number][key], twin)
		}
	}
	return c
}

// copyValue copies what a template could change, and asks twin for the copy of each table.
func copyValue(value any, twin func(table) table) any {
	if t, ok := asTable(value); ok {
		if _, isValues := value.(common.Values); isValues {
			return common.Values(twin(t))
		}
		return twin(t)
	}
	switch value := value.(type) {
	case []any:
		items := slices.Clip(slices.Clone(value))
		for i, item := range items {
			items[i] = copyValue(item, twin)
		}
		return items
	case *common.Capabilities:
		return new(*value)
	}
	// merge can write to maps of other types too, such as .Files.
	if other := reflect.ValueOf(value); other.Kind() == reflect.Map && !other.IsNil() {
		copied := reflect.MakeMapWithSize(other.Type(), other.Len())
		for key, item := range other.Seq2() {
			copied.SetMapIndex(key, item)
		}
		return copied.Interface()
	}
	return value
}

// copyTable copies a table that is in no snapshot.
func copyTable(t table) table {
	copied := make(table, len(t))
	for key, value := range t {
		copied[key] = copyValue(value, copyTable)
	}
	return copied
}

// match numbers the tables below another dot as the snapshot's are, and lists the keys that differ.
// It returns nil if tables that are one here are two there, or the other way round.
func (s *snapshot) match(dot table) (*state, []change) {
	m := matcher{snapshot: s, other: &state{tables: make([]table, len(s.tables)), numbers: map[unsafe.Pointer]int{}}}
	m.tables(s.tables[0], dot)
	if m.failed {
		return nil, nil
	}
	return m.other, m.changes
}

type matcher struct {
	snapshot *snapshot
	other    *state
	changes  []change
	failed   bool
}

func (m *matcher) tables(from, to table) {
	number, _ := m.snapshot.numberOf(from)
	if known, isKnown := m.other.numberOf(to); isKnown || m.other.tables[number] != nil {
		m.failed = m.failed || !isKnown || known != number
		return
	}
	m.other.tables[number], m.other.numbers[addressOf(to)] = to, number
	for key, old := range from {
		if value, ok := to[key]; !ok || !m.values(old, value) {
			m.changes = append(m.changes, change{table: number, key: key, resizes: !ok})
		}
	}
	for key := range to {
		if _, ok := from[key]; !ok {
			m.changes = append(m.changes, change{table: number, key: key, resizes: true})
		}
	}
}

// values reports whether two values are equal but for what is inside their tables.
func (m *matcher) values(from, to any) bool {
	if reflect.TypeOf(from) != reflect.TypeOf(to) {
		return false
	}
	fromTable, wasTable := asTable(from)
	if toTable, isTable := asTable(to); wasTable && isTable {
		m.tables(fromTable, toTable)
		return true
	}
	if items, ok := from.([]any); ok && len(items) > 0 {
		return slices.EqualFunc(items, to.([]any), m.values)
	}
	return Same(from, to) || reflect.DeepEqual(from, to)
}

// Copy returns a dot that templates may change, and whose values are not those of the original.
func Copy(dot map[string]any) map[string]any { return newSnapshot(dot).copy().tables[0] }
