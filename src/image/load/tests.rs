use std::process::Command;

use proptest::prelude::{any, prop_assert_eq, proptest};

use super::{Address, Format, Home, Image, LoadOptions, load, to_intel_hex};
use crate::testing::seeded;

/// `hello` at 0200 in each format that has records.
const INTEL: &str = ":0502000068656C6C6FE5\n:00000001FF\n";
const MOTOROLA: &str = "S0030000FC\nS108020068656C6C6FE1\nS9030200FA\n";
const TAPE: &str = ";05020068656C6C6F021B\n;0000010001\n";

fn summary(image: &Image) -> String {
    let runs = image.segments().map(|(at, bytes)| format!("{at}:{}", hex::encode_upper(bytes)));
    runs.collect::<Vec<_>>().join(" ")
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> String {
    match load(name, bytes.as_ref(), &LoadOptions::default()) {
        Ok(image) => summary(&image),
        Err(error) => error.to_string(),
    }
}

#[track_caller]
fn assert_refused(text: &str, cause: &str, line: usize) {
    let message = read("f", text);
    assert!(message.contains(cause) && message.contains(&format!("f:{line}:")), "{message}");
}

#[test]
fn text_formats_are_told_apart_by_content_however_they_were_saved() {
    let dumps = [
        "0200: 68 65 6C 6C 6F\n",
        "0200- 68 65\n6C 6C 6F ; the rest\n",
        "$0200 68 65 6c 6c 6f\n",
        "00000200: 6865 6c6c 6f                             hello\n",
        "00000200  68 65 6c 6c 6f    |hello|\n00000205\n",
        "0B3A:0200  68 65 6C-6C 6F   hello\n",
    ];
    for text in [INTEL, MOTOROLA, TAPE].iter().chain(&dumps) {
        let windows = format!("\u{FEFF}# title\r\n\r\n{}\u{1A}", text.replace('\n', " \r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.as_bytes(), text.to_lowercase().as_bytes(), windows.as_bytes(), &wide] {
            assert_eq!(read("f", saved), "0200:68656C6C6F", "{text}");
        }
    }
}

#[test]
fn a_tape_record_whose_count_starts_with_a_letter_is_no_comment() {
    let tape = format!(";Added by hand\n;A00200{}0142\n;0000010001\n", "01".repeat(0xA0));
    assert_eq!(read("f", tape), format!("0200:{}", "01".repeat(0xA0)));
}

#[test]
fn a_tape_may_have_its_leader_and_stop_code() {
    let tape = format!("\0\0\0{}\u{13}", TAPE.replace('\n', "\r\n\0\0\0\0\0\0"));
    assert_eq!(read("f", tape), "0200:68656C6C6F");
}

#[test]
fn raw_bytes_go_where_their_kind_says() {
    assert_eq!(read("f", [0xA9, 0x00, 0x60]), "0000:A90060");
    assert_eq!(read("f.rom", "`"), "0000:60");
    assert_eq!(read("CHESS.COM", [0xC3]), "0100:C3");
}

#[test]
fn a_bad_checksum_names_its_line() {
    assert_refused(&INTEL.replace("E5", "E6"), "says E6, but its bytes give E5", 1);
    assert_refused(&MOTOROLA.replace("6865", "6965"), "says E1, but its bytes give E0", 2);
    assert_refused(&TAPE.replace("021B", "031B"), "says 031B, but its bytes give 021B", 1);
}

#[test]
fn a_file_that_has_lost_lines_is_refused() {
    for text in [INTEL, MOTOROLA, TAPE] {
        let (start, _) = text.trim_end().rsplit_once('\n').unwrap();
        assert_refused(start, "may be cut short", start.lines().count());
    }
    assert_refused(&TAPE.replace("00010001", "00020002"), "counts 2 data records", 2);
}

#[test]
fn an_overlap_is_refused_with_its_addresses_and_line() {
    assert_refused(&INTEL.repeat(2), "overlaps itself at 0200-0204", 3);
    assert_refused("0200: 01 02 03\n0202: 04\n", "overlaps itself at 0202-0202", 2);
}

#[test]
fn intel_offsets_wrap_in_a_segment() {
    assert_eq!(read("f", ":020000021000EC\n:02FFFF000102FD\n:00000001FF"), "10000:02 1FFFF:01");
}

#[test]
fn a_dump_s_characters_are_not_bytes_and_its_stars_repeat() {
    assert_eq!(read("f", "0000: 4142  AB\n"), "0000:4142");
    assert_eq!(read("f", "0000: 00 01  02\n"), "0000:000102");
    assert_eq!(read("f", "0000  01 02  |..|\n*\n0006\n"), "0000:010201020102");
    assert_eq!(read("f", "0xA9, 0x00,\n$60 $EA\na90060"), "0000:A90060EAA90060");
}

#[test]
fn text_that_could_be_misread_is_refused() {
    assert_refused("start: lda #0\n", "not a hex digit", 1);
    assert_refused("0200: A9 0O\n", "`O` is not a hex digit", 1);
    assert_refused("0B3A:O100  B4 09-CD 21\n", "`O` is not a hex digit", 1);
    assert_refused("0000000 6568 6c6c\n", "swapped bytes", 1);
    assert_refused("0200 A900 8510\n", "could be an address or bytes", 1);
    assert_refused("0200: A9 00\n851060\n", "could be an address or bytes", 2);
    assert!(read("f", "").contains("no bytes"));
}

/// Compiles a small C program and loads it.
fn compiled(compiler: &str, flags: &[&str], options: &LoadOptions) -> (Image, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let source = "char table[4] = {1, 2, 3, 4}; int main(void) { return table[1]; }";
    std::fs::write(folder.path().join("a.c"), source).unwrap();
    let run = |tool: &str, arguments: &[&str]| {
        let mut command = Command::new(format!("{compiler}-{tool}"));
        assert!(command.args(arguments).current_dir(folder.path()).status().unwrap().success());
    };
    run("gcc", &[flags, &["a.c", "-o", "a.elf"]].concat());
    let load_as = |name: &str| {
        load(name, &std::fs::read(folder.path().join(name)).unwrap(), options).unwrap()
    };
    let image = load_as("a.elf");
    for format in ["ihex", "srec"] {
        run("objcopy", &["-O", format, "a.elf", "copy"]);
        assert_eq!(to_intel_hex(&load_as("copy")), to_intel_hex(&image), "{format}");
    }
    (image, std::fs::read(folder.path().join("a.elf")).unwrap())
}

#[test]
#[ignore = "needs avr-gcc"]
fn avr_gcc_s_symbols_are_the_program_s_own_pointers() {
    let avr = LoadOptions { data_origin: Address(0x8_0000), code_unit: 2, ..Default::default() };
    let (image, mut elf) = compiled("avr", &["-mmcu=atmega328p"], &avr);
    let symbol = |name| image.symbols.get(name).unwrap() as u32;
    assert_eq!(symbol("table"), 0x100);
    assert_eq!(image.bytes(Address(symbol("__data_load_start")), 4), [1, 2, 3, 4]);
    // The reset vector is a `jmp`, whose second word is a word address.
    assert_eq!(image.bytes(Address(2), 2), (symbol("__init") as u16).to_le_bytes());
    assert!(read("a.elf", &elf).contains("for another CPU"));
    for at in 0..elf.len() {
        elf[at] ^= 0xFF;
        drop(load("a.elf", &elf, &avr));
        elf[at] ^= 0xFF;
    }
}

#[test]
#[ignore = "needs arm-none-eabi-gcc"]
fn arm_functions_lose_their_thumb_bit() {
    let flags = ["-mcpu=cortex-m0plus", "-nostdlib", "-Wl,-Ttext=0x100,-e,main"];
    let (image, _) = compiled("arm-none-eabi", &flags, &LoadOptions::default());
    assert_eq!((image.symbols.get("main"), image.entry), (Some(0x100), Some(Address(0x100))));
}

#[test]
fn a_commodore_program_is_known_by_its_sys_line_whatever_its_name() {
    // The first bytes of what `cl65 -t c64` writes: the load address, and `SYS2061`.
    let file = b"\x01\x08\x0B\x08\x20\x03\x9E2061\0\0\0\xA5\x01";
    for name in ["chess", "chess.c64"] {
        assert_eq!(Home::of(name, file).machine, Some("c64"));
        let image = load(name, file, &LoadOptions::default()).unwrap();
        assert_eq!(image.byte(Address(2061)), Some(0xA5));
    }
    assert_eq!(Format::of("chess.bin", file), Format::Binary);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn intel_hex_reads_back_as_written(start in 0xFF00..0x1_0100u32, mut bytes in any::<Vec<u8>>()) {
        bytes.push(0);
        let mut image = Image::default();
        image.place(Address(start), &bytes).unwrap();
        prop_assert_eq!(read("f", to_intel_hex(&image)), summary(&image));
    }

    #[test]
    fn no_file_panics_in_any_format(
        text in "([:;S*]?(0[0-5]|FF|[ :é$|-]){0,8}\n){0,4}", bytes in any::<Vec<u8>>(),
    ) {
        let elf = [b"\x7FELF\x01\x01\x01", &bytes[..]].concat();
        for format in Format::names().map(Format::named).chain([None]) {
            for file in [text.as_bytes(), &bytes, &elf] {
                drop(load("f", file, &LoadOptions { format, ..LoadOptions::default() }));
            }
        }
    }
}

/// An .EXE file with a header of two paragraphs, whose relocations are at these offsets.
fn exe(program: &[u8], relocations: &[u16]) -> Vec<u8> {
    let header = 32 + 16 * relocations.len().div_ceil(4);
    let size = header + program.len();
    let fields = [0x5A4D, size % 512, size.div_ceil(512), relocations.len(), header / 16];
    let fields =
        fields.map(|field| field as u16).into_iter().chain([0, 0, 0, 0, 0, 0, 0, 32, 0, 0, 0]);
    let words = fields.chain(relocations.iter().flat_map(|&offset| [offset, 0]));
    let mut bytes = Vec::from_iter(words.flat_map(u16::to_le_bytes));
    bytes.resize(header, 0);
    [&bytes, program].concat()
}

fn uf2(start: u32, program: &[u8]) -> Vec<u8> {
    let count = program.len().div_ceil(256) as u32;
    let block = |(number, data): (u32, &[u8])| {
        let (at, size) = (start + 256 * number, data.len() as u32);
        let header =
            [0x0A32_4655, 0x9E5D_5157, 0, at, size, number, count, 0].map(u32::to_le_bytes);
        let mut block = [header.as_flattened(), data].concat();
        block.resize(508, 0);
        block.extend(0x0AB1_6F30_u32.to_le_bytes());
        block
    };
    (0..).zip(program.chunks(256)).flat_map(block).collect()
}

/// A ZX81's system variables, and then `program`.
fn zx81(program: &[u8]) -> Vec<u8> {
    let mut bytes = [&[0; 116], program].concat();
    let end = 0x4009 + bytes.len() as u16;
    bytes[11..13].copy_from_slice(&end.to_le_bytes());
    bytes
}

fn apple_single(start: u32, program: &[u8]) -> Vec<u8> {
    let head = [0x0005_1600, 0x0002_0000, 0, 0, 0, 0].map(u32::to_be_bytes);
    let entries =
        [1, 58, program.len() as u32, 11, 50, 8, 0x00C3_0006, start].map(u32::to_be_bytes);
    [head.as_flattened(), &[0, 2], entries.as_flattened(), program].concat()
}

#[test]
fn an_exe_is_loaded_to_the_end_of_its_last_page_as_dos_loads_it() {
    let mut file = exe(&[0x90; 8], &[]);
    file.extend([0xAB; 600]);
    let image = load("a.exe", &file, &LoadOptions::default()).unwrap();
    // The header takes 32 of the page's 512 bytes.
    assert_eq!(image.byte(Address(0x10100 + 479)), Some(0xAB));
    assert_eq!(image.byte(Address(0x10100 + 480)), None);
}

#[test]
fn an_exe_for_another_system_or_with_a_wild_relocation_is_refused() {
    let mut windows = exe(&[0; 64], &[]);
    windows[0x18] = 0x40;
    windows[0x3C] = 0x50;
    windows[0x50..0x52].copy_from_slice(b"PE");
    assert!(read("a.exe", windows).contains("is for Windows"));
    assert!(read("a.exe", exe(&[0; 8], &[7])).contains("a relocation lies outside"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn whole_files_load_and_cut_ones_say_so(
        program in proptest::collection::vec(any::<u8>(), 2..700), cut in any::<proptest::sample::Index>(),
    ) {
        let (text, system) = (hex::encode_upper(&program), hex::encode_upper(zx81(&program)));
        for (name, file, loaded) in [
            ("a.exe", exe(&program, &[]), format!("10100:{text}")),
            ("a.uf2", uf2(0x1000_0000, &program), format!("10000000:{text}")),
            ("a.p", zx81(&program), format!("4009:{system}")),
            ("a", apple_single(0x803, &program), format!("0803:{text}")),
        ] {
            prop_assert_eq!(read(name, &file), loaded);
            let message = read(name, &file[..8 + cut.index(file.len() - 8)]);
            assert!(message.contains("cut short") || message.contains("incomplete"), "{message}");
        }
    }

    #[test]
    fn a_relocation_adds_the_load_segment_to_its_word(word in any::<u16>(), at in 0..6_u16) {
        let mut program = [0; 8];
        program[at.into()..][..2].copy_from_slice(&word.to_le_bytes());
        let image = load("a.exe", &exe(&program, &[at]), &LoadOptions::default()).unwrap();
        let relocated = image.bytes(Address(0x10100 + u32::from(at)), 2);
        prop_assert_eq!(relocated, word.wrapping_add(0x1010).to_le_bytes());
    }

    #[test]
    fn no_damage_to_a_header_or_a_line_of_basic_panics(
        damage in proptest::collection::vec((0..160_usize, any::<u8>()), 1..6),
    ) {
        let basic = b"\x01\x08\x0B\x08\x0A\x00\x9E2061\0\0\0".repeat(12);
        let mut usr = zx81(&b"\0\x01\x04\0\xF9\xD4\x3D\x76\x7D\x8F\0\xDA\0\0".repeat(4));
        usr[3..9].copy_from_slice(&[0x85, 0x40, 0, 0, 0x85, 0x40]);
        for (name, mut file) in [
            ("a.exe", exe(&[0; 128], &[2, 4])),
            ("a.uf2", uf2(0xFFFF_FE00, &[0; 300])),
            ("a.p", usr),
            ("a.prg", basic),
            ("a", apple_single(0x803, &[0; 128])),
        ] {
            damage.iter().for_each(|&(at, byte)| file[at] = byte);
            Home::of(name, &file);
            if let Ok(image) = load(name, &file, &LoadOptions::default()) {
                _ = crate::image::entry_from_basic(&image, 0);
            }
        }
    }
}
