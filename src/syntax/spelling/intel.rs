//! Intel's 8080 mnemonics, and TDL's extension of them to the Z80, as Zilog's.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::cpu::Encoder;
use crate::diagnostic::{Flaw, Text};

/// Each mnemonic with its Zilog form, in which the operands are taken in turn: `%r` is a register
/// or memory, `%p` a register pair and `%n` a number.
const FORMS: &str = "\
    mov=ld %r,%r; mvi=ld %r,%n; lxi=ld %p,%n; lda=ld a,(%n); sta=ld (%n),a; ldax=ld a,(%p); \
    stax=ld (%p),a; lhld=ld hl,(%n); shld=ld (%n),hl; lbcd=ld bc,(%n); sbcd=ld (%n),bc; \
    lded=ld de,(%n); sded=ld (%n),de; lspd=ld sp,(%n); sspd=ld (%n),sp; lixd=ld ix,(%n); \
    sixd=ld (%n),ix; liyd=ld iy,(%n); siyd=ld (%n),iy; sphl=ld sp,hl; spix=ld sp,ix; \
    spiy=ld sp,iy; ldai=ld a,i; ldar=ld a,r; stai=ld i,a; star=ld r,a; push=push %p; pop=pop %p; \
    xchg=ex de,hl; xthl=ex (sp),hl; xtix=ex (sp),ix; xtiy=ex (sp),iy; exaf=ex af,af'; \
    add=add a,%r; adc=adc a,%r; sub=sub %r; sbb=sbc a,%r; ana=and %r; xra=xor %r; ora=or %r; \
    cmp=cp %r; adi=add a,%n; aci=adc a,%n; sui=sub %n; sbi=sbc a,%n; ani=and %n; xri=xor %n; \
    ori=or %n; cpi=cp %n; inr=inc %r; dcr=dec %r; inx=inc %p; dcx=dec %p; dad=add hl,%p; \
    dadc=adc hl,%p; dsbc=sbc hl,%p; dadx=add ix,%p; dady=add iy,%p; \
    cma=cpl; stc=scf; cmc=ccf; hlt=halt; rlc=rlca; rrc=rrca; ral=rla; rar=rra; rlcr=rlc %r; \
    rrcr=rrc %r; ralr=rl %r; rarr=rr %r; slar=sla %r; srar=sra %r; srlr=srl %r; \
    bit=bit %n,%r; set=set %n,%r; res=res %n,%r; cci=cpi; ccir=cpir; ccd=cpd; ccdr=cpdr; \
    jmp=jp %n; jmpr=jr %n; pchl=jp (hl); pcix=jp (ix); pciy=jp (iy); rst=rst 8*%n; \
    in=in a,(%n); out=out (%n),a; inp=in %r,(c); outp=out (c),%r; outir=otir; outdr=otdr; \
    im0=im 0; im1=im 1; im2=im 2; jrz=jr z,%n; jrnz=jr nz,%n; jrc=jr c,%n; jrnc=jr nc,%n; \
    djnz=djnz %n; call=call %n; ret=ret; reti=reti; retn=retn; nop=nop; daa=daa; di=di; ei=ei; \
    exx=exx; neg=neg; rld=rld; rrd=rrd; ldi=ldi; ldir=ldir; ldd=ldd; lddr=lddr; ini=ini; \
    inir=inir; ind=ind; indr=indr; outi=outi; outd=outd";

const CONDITIONS: [&str; 8] = ["nz", "z", "nc", "c", "po", "pe", "p", "m"];

static BY_MNEMONIC: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let listed = FORMS.split("; ").filter_map(|form| form.split_once('='));
    let conditional = CONDITIONS.iter().flat_map(|test| {
        let forms = [
            ("j", format!("jp {test},%n")),
            ("c", format!("call {test},%n")),
            ("r", format!("ret {test}")),
        ];
        forms.map(|(initial, form)| (format!("{initial}{test}"), form))
    });
    listed.map(|(name, form)| (name.to_owned(), form.to_owned())).chain(conditional).collect()
});

/// Whether an encoder has Intel's mnemonics itself.
pub fn is_native_to(encoder: &dyn Encoder) -> bool {
    encoder.knows("mvi")
}

/// Whether `word`, in either case, is one of Intel's or TDL's mnemonics.
pub fn knows(word: &str) -> bool {
    word.len() <= 5 && BY_MNEMONIC.contains_key(&word.to_ascii_lowercase())
}

/// Whether a lower-case word is an Intel or TDL mnemonic that Zilog does not also have.
pub fn is_own(word: &str) -> bool {
    let is_shared = |form: &String| form.split(' ').next() == Some(word);
    BY_MNEMONIC.get(word).is_some_and(|form| !is_shared(form))
        && !["jp", "cp", "cpi", "rlc", "rrc"].contains(&word)
}

/// An instruction as Zilog writes it.
pub fn as_zilog(word: Text<'_>, operands: Text<'_>) -> Result<String, Flaw> {
    let form = BY_MNEMONIC.get(&word.to_ascii_lowercase());
    let form = form.ok_or_else(|| word.flaw(format!("`{word}` is not a known instruction")))?;
    let mut parts = form.split('%');
    let mut zilog = parts.next().unwrap_or_default().to_owned();
    let (wanted, operands) = (parts.clone().count(), operands.operands());
    if wanted != operands.len() {
        let wanted = ["no operand", "one operand", "two operands"][wanted];
        return Err(word.flaw(format!("`{word}` takes {wanted}")));
    }
    for (part, operand) in parts.zip(operands) {
        let written = match &part[..1] {
            "r" => register(&operand).ok_or_else(|| operand.flaw("expected a register or `M`"))?,
            "p" => pair(&operand).ok_or_else(|| operand.flaw("expected a register pair"))?.into(),
            // The `+` keeps the bracketed number from being read as a memory operand.
            _ => format!("+({operand})"),
        };
        zilog = zilog + &written + &part[1..];
    }
    Ok(zilog)
}

/// `M` is the byte at HL, and `5(X)` the one at IX+5.
fn register(operand: &str) -> Option<String> {
    let lower = operand.to_ascii_lowercase();
    match lower.as_bytes() {
        b"m" => Some("(hl)".to_owned()),
        [b'a'..=b'e' | b'h' | b'l'] => Some(lower),
        [.., b'(', index @ (b'x' | b'y'), b')'] => {
            let displacement = Some(&operand[..operand.len() - 3]).filter(|text| !text.is_empty());
            Some(format!("(i{}+({}))", char::from(*index), displacement.unwrap_or("0")))
        }
        _ => None,
    }
}

fn pair(operand: &str) -> Option<&'static str> {
    const INTEL: [&str; 7] = ["b", "d", "h", "sp", "psw", "x", "y"];
    const ZILOG: [&str; 7] = ["bc", "de", "hl", "sp", "af", "ix", "iy"];
    INTEL.iter().position(|name| name.eq_ignore_ascii_case(operand)).map(|index| ZILOG[index])
}
