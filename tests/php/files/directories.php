<?php
unlink($root = tempnam(sys_get_temp_dir(), 'directories'));
mkdir("$root/sub/deep", 0755, true);
chdir($root);
foreach (['a.txt', 'b.php', '.hidden', 'sub/c.txt'] as $name) {
    file_put_contents($name, "$name\n\n1,2\n");
}
touch('a.txt', 1_000_000);
echo json_encode([
    copy('a.txt', 'a.txt'), copy('a.txt', 'copy'), rename('copy', 'moved'), symlink('moved', 'link'), readlink('link'),
    filetype('link'), filemtime('a.txt'), filesize('link'), realpath('sub/../link') === getcwd() . '/moved', scandir('.'),
]), "\n";
foreach ([['*', 0], ['*/*', GLOB_MARK], ['{b,a}.*', GLOB_BRACE], ['*', GLOB_ONLYDIR], ['[!a-l]*', 0], ['x*', GLOB_NOCHECK]] as [$pattern, $flags]) {
    echo implode(' ', glob($pattern, $flags)), "\n";
}
echo json_encode([fnmatch('*.t?t', 'a/b.txt'), fnmatch('*.txt', 'a/b.txt', FNM_PATHNAME), fnmatch('[[:upper:]]\*', 'A*')]), "\n";

$file = (new SplFileInfo('sub/c.txt'))->openFile();
echo json_encode([$file->getPath(), $file->getFilename(), $file->getExtension(), iterator_to_array($file)]), "\n";
$file->setFlags(SplFileObject::READ_AHEAD | SplFileObject::SKIP_EMPTY | SplFileObject::DROP_NEW_LINE | SplFileObject::READ_CSV);
$file->setCsvControl(escape: '');
echo json_encode(iterator_to_array($file)), "\n";

$seen = [];
$tree = new RecursiveDirectoryIterator('.', FilesystemIterator::SKIP_DOTS);
foreach (new RecursiveIteratorIterator($tree, RecursiveIteratorIterator::CHILD_FIRST) as $path => $info) {
    $seen[] = "$path:" . $info->getType();
    $info->getType() === 'dir' ? rmdir($path) : unlink($path);
}
sort($seen);
echo implode(' ', $seen), "\n";
var_dump(rmdir($root));
