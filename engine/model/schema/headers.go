package schema

import (
	"strings"

	"kinjoin/engine/field"
)

// These header terms say how a column relates to the row. The terms that name its type are in package field.
const (
	// rowKeyTerms name a surrogate key.
	rowKeyTerms = `=id =rowid =recordid =recid =index =rownum =rownumber =no =seq =uuid =guid =key =pk =번호 =순번 =연번`
	// auditTerms describe how the row was entered or processed.
	auditTerms = `created create creation updated update upd modified modify lastmod changed edited entered inserted loaded load ingested
		imported import synced sync etl batch source src status lastlogin lastseen lastcontact lastactivity lastorder lastpurchase lastvisit
		posted listed scraped crawled 게시일 수집일
		등록자 등록일 작성자 작성일 수정자 수정일 입력자 입력일 생성일 변경일 변경자 갱신 기준일 상태 사용여부 출처`
	// staffTerms name an employee who handles the row.
	staffTerms = `owner rep salesrep salesperson agent clerk operator staff assigned assignedto handler user by dealer seller broker registrant haendler eigentuemer proprietaire propietario proprietario 영업 담당 딜러 판매자 중개 소유자 소유주`
	// relatedTerms name a person or company other than the row's own.
	relatedTerms = `parent guardian mother father spouse partner kin emergency manager supervisor contact referrer referred doctor physician
		teacher instructor presenter speaker organizer organiser host principal coach chef pastor treasurer director president ceo representative author writer editor actor starring =cast artist producer landlord employer
		attorney lawyer counsel judge inspector examiner reviewer approver technician engineer nurse veterinarian vet composer painter पिता पति
		manufacturer maker studio publisher assignee agency bank 보호자 학부모 배우자 대표 강사 교사 교수 감독 저자 배우 제조사 제작사 작가 기안자 관리자 검사자 출판사 은행 운영기관 제공기관`
	// nameTerms name the row's own name.
	nameTerms = `name nm title subject product item affiliation institution who customer client patient pupil student child member applicant person
		이름 성명 명칭 제목 고객명 회원명 상품명 제품명 품명 시설명 학교명 名称 名前
		서명 도서명 곡명 업소명 사업장명 상가명 학원명 단지명 환자명 品名 nom nome nombre naam nama titulo titre titel bezeichnung название наименование اسم नाम ชื่อ
		caption headline *명`
	// dependentTerms name a person or an animal whose row may also name a client or a parent.
	dependentTerms = `patient pupil student child pet 환자 학생 아동`
	// titleTerms name the title of a thing.
	titleTerms = `=title =subject =item =product =position jobtitle 제목 품명`
	// noteTerms name free text that seldom identifies anything.
	noteTerms = `note comment remark memo message feedback reason 비고 메모 특이사항 내용`
	// descriptionTerms name a note or, in a table without a title, the name of a product.
	descriptionTerms = `description desc snippet summary abstract synopsis body details 설명 요약 본문`
	// ordinalTerms name what tells apart the members of a series, or the rooms of a site.
	ordinalTerms = `year edition season version building tower wing block 연도 ` + sequenceTerms
	// sequenceTerms name the position of a row among the children of one parent.
	sequenceTerms = `episode trackno tracknumber chapter section 회차 권차 분반`
	// documentTerms name the number of a transaction.
	documentTerms = `invoice inv order transaction txn trx receipt payment claim ticket booking reservation shipment contract voucher po
		visit encounter event permit workorder 주문 전표 거래번호 송장 결제번호 승인번호 영수증 계약번호 예약번호 청구번호`
	// productTerms occur in a table of products.
	productTerms = `product item sku brand manufacturer price model upc ean gtin 상품 제품 품명 품목 브랜드 가격 단가 판매가 商品 产品 製品 品牌 单价 価格
		produit produkt producto produto prodotto artikel товар สินค้า ราคา` //nolint:misspell // This is Spanish.
	// descriptiveTerms name a property of the row's entity.
	descriptiveTerms = `year price brand manufacturer author director artist publisher venue genre edition volume pages occupation party
		employer company middle 연도 가격 브랜드 저자 감독 品牌`
)

func (c *columnState) hasAuditHeader() bool {
	return c.DeclaredType == nil && c.sample.Header.Has(auditTerms) && (c.Scope == field.ScopeContext && c.Type != field.Number || !c.isFromHeader)
}

// hasNameHeader reports whether the header says that the column has the name of something.
func (c *columnState) hasNameHeader() bool {
	header := c.sample.Header
	return header.Has(nameTerms) || header.Has(field.ThingTerms) && (c.Type == field.Text || c.Type == field.Category) ||
		c.isFromHeader && c.Type != field.Category && c.Type != field.Address
}

// IsRelatedHeader reports whether header names someone other than the row's entity.
func IsRelatedHeader(header field.Header) bool {
	return header.Has(relatedTerms) || header.Has(staffTerms)
}

func (c *columnState) hasRelatedHeader() bool { return IsRelatedHeader(c.sample.Header) }

// noteWords are frequent in sentences about a record and rare in names and titles.
var noteWords = " " + strings.Join(strings.Fields(`called call calls calling asked asks requested requests wants prefers needs said says sent left
	spoke met will was were has had should would please follow followup pending confirmed resolved reported checked verified updated
	customer client voicemail regarding re complaint`), " ") + " "

// maxTitleWords is the mean length above which a description is not a name.
const maxTitleWords = 12

// isNote reports whether the column holds sentences rather than names or titles.
func (c *columnState) isNote() bool {
	if c.Type != field.Text {
		return false
	}
	return c.sample.Header.Has(noteTerms) || c.sample.Header.Has(descriptionTerms) && c.sample.MeanWords > maxTitleWords || c.sample.Fraction(func(value string) bool {
		for _, ending := range [...]string{"요청", "문의", "완료", "예정", "필요", "확인", "희망", "요망", "니다", "함", "음", "됨"} {
			if strings.HasSuffix(strings.TrimSuffix(value, "."), ending) {
				return true
			}
		}
		for word := range strings.FieldsSeq(strings.ToLower(value)) {
			if strings.Contains(noteWords, " "+strings.Trim(word, ",.;:")+" ") {
				return true
			}
		}
		return false
	}) > 0.3
}
