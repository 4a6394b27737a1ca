package sample

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"testing"
	"unicode/utf8"

	"kinjoin/engine/branchless"
)

var locales = []string{"en", "ko"}

func mustNewPeople(t testing.TB, rowCount int64, locale string, seed int64) *People {
	t.Helper()
	people, err := NewPeople(rowCount, locale, seed)
	if err != nil {
		t.Fatal(err)
	}
	return people
}

func generateRows(people *People, rowCount int) []Record {
	records := make([]Record, rowCount)
	for i := range records {
		people.Row(int64(i), &records[i])
	}
	return records
}

func TestPermutationVisitsEverySlotOnce(t *testing.T) {
	for _, size := range []uint64{1, 2, 3, 4, 5, 127, 128, 129, 5000} {
		seen := map[uint64]bool{}
		for i := range size {
			if slot := newPermutation(size, 7).apply(i); slot < size {
				seen[slot] = true
			}
		}
		if len(seen) != int(size) {
			t.Errorf("the permutation visited %d slots, expected %d", len(seen), size)
		}
	}
}

func TestRowsDependOnlyOnSeed(t *testing.T) {
	for _, locale := range locales {
		checksum := func(record *Record) uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, *record)) }
		records, otherSeedRecords := generateRows(mustNewPeople(t, MaxRows, locale, 1), 500), generateRows(mustNewPeople(t, MaxRows, locale, 2), 500)
		regenerated := mustNewPeople(t, MaxRows, locale, 1)
		var reused Record
		for i := len(records) - 1; i >= 0; i-- {
			if regenerated.Row(int64(i), &reused); checksum(&reused) != checksum(&records[i]) {
				t.Fatalf("%s row %d is %v in reverse order, expected %v", locale, i, reused, records[i])
			}
			if checksum(&otherSeedRecords[i]) == checksum(&records[i]) {
				t.Fatalf("%s row %d is %v with both seeds, expected different rows", locale, i, records[i])
			}
		}
	}
}

func TestPeopleHaveScatteredDuplicatesAndRelatives(t *testing.T) {
	const rowCount = 20_000
	for _, locale := range locales {
		byEntity, byHousehold := map[int64]*Record{}, map[int64]*Record{}
		var duplicates, adjacent, nameVariants, relatives, samePhone int
		records := generateRows(mustNewPeople(t, rowCount, locale, 1), rowCount)
		for i := range records {
			record := &records[i]
			if earlier := byEntity[record.Entity]; earlier != nil {
				duplicates++
				adjacent += branchless.Int(record.ID-earlier.ID < 10)
				nameVariants += branchless.Int(string(record.Name) != string(earlier.Name))
				continue
			}
			byEntity[record.Entity] = record
			if relative := byHousehold[record.Household]; relative != nil {
				relatives++
				samePhone += branchless.Int(len(record.Phone) > 0 && string(record.Phone) == string(relative.Phone))
			}
			byHousehold[record.Household] = record
		}
		if duplicates < rowCount/3 || adjacent > rowCount/500 || nameVariants < duplicates/5 || relatives < len(byEntity)/3 || samePhone < relatives/25 {
			t.Errorf("%s: got %d duplicates (min %d), %d adjacent (max %d), %d name variants (min %d), %d relatives (min %d), %d shared phones (min %d)",
				locale, duplicates, rowCount/3, adjacent, rowCount/500, nameVariants, duplicates/5, relatives, len(byEntity)/3, samePhone, relatives/25)
		}
	}
}

func TestEmailsAndPhonesAreFictitious(t *testing.T) {
	email := regexp.MustCompile(`(?i)^$|@(example\.(com|net|org)|\w+\.example)$`)
	phones := map[string]*regexp.Regexp{
		"en": regexp.MustCompile(`^$|[01]\d\d\D?\d{4}$`),
		"ko": regexp.MustCompile(`^$|[01]\d{3}\D?\d{4}$`),
	}
	for _, locale := range locales {
		for _, record := range generateRows(mustNewPeople(t, 100_000_000, locale, 1), 20_000) {
			if !email.Match(record.Email) || !phones[locale].Match(record.Phone) {
				t.Fatalf("email %q or phone %q is outside the fictitious ranges", record.Email, record.Phone)
			}
			if all := fmt.Sprintf("%s %s %s", record.Name, record.Street, record.City); !utf8.ValidString(all) {
				t.Fatalf("%q is not UTF-8", all)
			}
		}
	}
}

func BenchmarkRow(b *testing.B) {
	for _, locale := range locales {
		b.Run(locale, func(b *testing.B) {
			people := mustNewPeople(b, 100_000_000, locale, 1)
			var record Record
			b.ReportAllocs()
			for i := int64(0); b.Loop(); i++ {
				people.Row(i, &record)
			}
		})
	}
}
