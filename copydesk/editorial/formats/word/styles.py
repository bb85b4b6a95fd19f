"""What python-docx's template lacks: some of Word's own styles, and the draft's language in place of Japanese."""

from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

from copydesk.common.language import is_cjk
from copydesk.editorial.formats.east_asian import east_asian_in

_CODE_FONT = "Consolas"
_LINK_COLOUR = RGBColor(0x05, 0x63, 0xC1)
_OLD_STYLES = "http://schemas.microsoft.com/office/2007/relationships/stylesWithEffects"


def add_styles(file: WordFile) -> None:
    """A style's id, by which the body names it, is its name without the spaces."""
    styles = file.styles
    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.underline, link.font.color.rgb = True, _LINK_COLOUR
    styles.add_style("HTML Code", WD_STYLE_TYPE.CHARACTER, builtin=True).font.name = _CODE_FONT
    styles.add_style("Footnote Reference", WD_STYLE_TYPE.CHARACTER, builtin=True).font.superscript = True
    code = styles.add_style("HTML Preformatted", WD_STYLE_TYPE.PARAGRAPH, builtin=True)
    code.base_style, code.font.name, code.font.size = styles["Normal"], _CODE_FONT, Pt(9.5)
    note = styles.add_style("Footnote Text", WD_STYLE_TYPE.PARAGRAPH, builtin=True)
    note.base_style, note.font.size, note.paragraph_format.space_after = styles["Normal"], Pt(9), Pt(2)


def declare_language(file: WordFile, prose: str) -> None:
    """Word chooses fonts, line breaks and proofing by the document's language."""
    # These two parts are optional, and repeat the template's Japanese fonts.
    for name, relationship in list(file.part.rels.items()):
        if relationship.reltype in (RELATIONSHIP_TYPE.FONT_TABLE, _OLD_STYLES):
            del file.part.rels[name]
    theme_languages = file.settings.element.find(qn("w:themeFontLang"))
    language = east_asian_in(prose)
    if language is None:
        del theme_languages.attrib[qn("w:eastAsia")]
        return
    theme_languages.set(qn("w:eastAsia"), language.word_tag)
    defaults = file.styles.element.find(qn("w:docDefaults"))
    next(defaults.iter(qn("w:lang"))).set(qn("w:eastAsia"), language.word_tag)
    for fonts in file.styles.element.iter(qn("w:rFonts")):
        if theme_font := fonts.attrib.pop(qn("w:eastAsiaTheme"), None):
            fonts.set(qn("w:eastAsia"), language.heading_font if theme_font == "majorEastAsia" else language.body_font)
    if is_cjk(prose):
        file.core_properties.language = language.word_tag
        # Quotation marks, dashes and ellipses are shared with Latin text, and would otherwise take its narrow font.
        next(defaults.iter(qn("w:rFonts"))).set(qn("w:hint"), "eastAsia")
