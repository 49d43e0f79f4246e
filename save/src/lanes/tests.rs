use super::*;
use crate::records::Id;

fn lanes_of(record: &impl Encode) -> [Vec<u8>; 3] {
    let mut out = Encoder::new(0);
    record.encode(&mut out);
    out.lanes().map(Vec::from)
}

fn read<T: Decode>(lanes: &[Vec<u8>; 3]) -> Option<T> {
    let mut input = Decoder::new(lanes.each_ref().map(Vec::as_slice));
    Some(T::decode(&mut input)).filter(|_| !input.has_failed() && input.is_at_the_end())
}

#[test]
fn every_time_comes_back() {
    let ends = [0, i64::MAX, i64::MAX - 1, 0, i64::MIN, -1, i64::MAX - 1, 63, i64::MIN + 1, i64::MAX];
    let times: Vec<i64> = ends.into_iter().chain((0..10_000).map(|n| n * n % 701 * 86_399)).collect();
    assert_eq!(read(&lanes_of(&times)), Some(times));
}

#[test]
fn every_number_comes_back_to_the_bit() {
    let odd = [0.0, -0.0, 126.0, 127.0, 128.0, 255.0, 256.0, -1.0, 0.5, f64::NAN, f64::INFINITY, f64::MIN_POSITIVE];
    let numbers: Vec<f64> = odd.into_iter().chain((0..10_000).map(|n| f64::from(n * n % 701) / 3.0)).collect();
    let bits = |numbers: Vec<f64>| numbers.into_iter().map(f64::to_bits).collect::<Vec<_>>();
    assert_eq!(read(&lanes_of(&numbers)).map(bits), Some(bits(numbers)));
}

#[test]
fn what_has_come_lately_takes_one_byte() {
    let length = |count| lanes_of(&vec![(86_400_123_i64, 0.1_f64); count]).concat().len();
    assert_eq!(length(2) - length(1), 2);
}

#[test]
fn nothing_is_left_of_a_record_that_another_is_read_over() {
    let some = |items: &[u32]| Some(Box::new(items.to_vec()));
    let samples = [vec![], vec![some(&[1, 2, 3]), None], vec![None, some(&[4]), some(&[])], vec![some(&[5])]];
    for (mut old, new) in samples.iter().flat_map(|old| samples.iter().map(move |new| (old.clone(), new))) {
        old.decode_over(&mut Decoder::new(lanes_of(new).each_ref().map(Vec::as_slice)));
        assert_eq!(old, *new);
    }
}

#[test]
fn a_packed_record_owes_nothing_to_the_one_before() {
    let (mut out, record) = (Encoder::new(0), (Id { shard: 7, native: 3 }, 86_400_123_i64, 0.1_f64));
    out.home = 7;
    let [_, second] = [(); 2].map(|()| Packed::new(&record, &mut out));
    assert_eq!(second.unpack(), record);
}

#[test]
fn lanes_that_are_short_or_long_or_senseless_are_refused() {
    type Sample = (Vec<Option<u16>>, String, u64, (i64, f32, f64));
    let sample: Sample = (vec![None, Some(300)], "näme".into(), u64::MAX, (5000, 0.1, 0.1));
    assert_eq!(read(&lanes_of(&sample)).as_ref(), Some(&sample));
    for lane in 0..3 {
        let (mut short, mut long) = (lanes_of(&sample), lanes_of(&sample));
        long[lane].push(1);
        assert_eq!(read::<Sample>(&long), None);
        while short[lane].pop().is_some() {
            assert_eq!(read::<Sample>(&short), None);
        }
    }
    assert_eq!(read::<bool>(&lanes_of(&2_u8)), None);
    assert_eq!(read::<u16>(&lanes_of(&65_536_u32)), None);
    assert_eq!(read::<String>(&lanes_of(&vec![0xff_u8])), None);
    assert_eq!(read::<Vec<Vec<u64>>>(&lanes_of(&[u32::MAX; 2])), None);
}
